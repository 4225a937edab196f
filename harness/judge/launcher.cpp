#include "harness/judge/launcher.hpp"

#include "harness/judge/access.hpp"
#include "harness/judge/backtrace.hpp"
#include "harness/judge/emulation.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr Seconds kRefereeTimeout{120};
/// Added to a run's memory limit for the referee.
constexpr Mebibytes kRefereeExtraMemory = 2048;
/// For labs with large evidence files, and for the GPU driver's kernel cache.
constexpr Mebibytes kLargeWriteLimit = 4096;

}  // namespace

Launcher::Launcher(const LabSpec& lab, const fs::path& starter, SandboxMode sandbox_mode)
    : lab_(lab),
      confinement_(sandbox_mode),
      libraries_(list_runtime_paths(starter)),
      limits_{lab.time_limit * get_timeout_multiplier(),
              lab.memory_limit * get_memory_multiplier()} {
  if (lab.needs_large_write_limit) limits_.file = limits_.written = kLargeWriteLimit;
  if (lab.device == Device::kCuda)
    std::ranges::copy(find_driver_directories(), std::back_inserter(libraries_));
}

Monitor Launcher::start_run(const fs::path& program, const ProgramOptions& options,
                            const ConnectionBroker* broker) const {
  Paths readable = {options.resumed_evidence};
  // A lab that measures the download must not be able to read the staged copy.
  if (lab_.mirror != MirrorContent::kArchive) readable.push_back(options.staged_data);
  return {make_command(program, options, readable, {options.evidence, options.cache}, broker),
          limits_, list_expected_marks(lab_)};
}

Monitor Launcher::start_referee(const fs::path& program, const ProgramOptions& options,
                                const fs::path& scratch) const {
  RunLimits limits = limits_;
  limits.time = limits.idle = std::max(kRefereeTimeout * get_timeout_multiplier(), limits.time);
  limits.memory += kRefereeExtraMemory;
  Paths readable = {scratch};
  // The other user cannot list that directory, so its entries are allowed individually.
  if (confinement_ == SandboxMode::kOtherUser) readable = list_directory(scratch);
  return {make_command(program, options, readable, {options.trial_record.parent_path()}, nullptr),
          limits};
}

Policy Launcher::make_policy(const fs::path& program, Paths readable, Paths writable) const {
  readable.insert(readable.end(), {program, lab_.directory});
  readable.insert(readable.end(), libraries_.begin(), libraries_.end());
  return {.sandbox_mode = confinement_,
          .role = lab_.device == Device::kCuda ? Role::kGpuRun : Role::kRun,
          .readable = std::move(readable),
          .writable = std::move(writable),
          .file_bytes = static_cast<uint64_t>(limits_.file * kBytesPerMebibyte),
          .one_core = lab_.one_core};
}

Command Launcher::make_command(const fs::path& program, const ProgramOptions& options,
                               Paths readable, Paths writable,
                               const ConnectionBroker* broker) const {
  Command unsandboxed{.arguments = to_arguments(options), .directory = writable.at(0)};
  if (broker != nullptr) unsandboxed.passed_descriptor = broker->descriptor();
  unsandboxed.arguments.insert(unsandboxed.arguments.begin(), program);
  Command result =
      wrap_in_sandbox(unsandboxed, make_policy(program, std::move(readable), std::move(writable)));
  result.environment[kJudgedVariable] = "1";
  // LLVM's OpenMP aborts on gVisor's /proc/cpuinfo. No thread is pinned, so it needs no topology.
  result.environment["KMP_TOPOLOGY_METHOD"] = "flat";
  if (broker != nullptr)
    result.environment[kConnectionBrokerVariable] = std::to_string(kPassedDescriptor);
  // An exercise may link CUDA itself, and autograd then initializes any GPU that it finds.
  if (lab_.device == Device::kCpu) result.environment["CUDA_VISIBLE_DEVICES"] = "";
  return result;
}

std::string Launcher::format_failure_output(const Monitor& monitor, const fs::path& program) const {
  std::string output = monitor.output();
  const bool threw = monitor.exit() && monitor.exit()->signal == 0;
  const std::string trace = (threw ? format_exception_locations : format_backtrace)(
      extract_frames(output), program, confinement_);
  return trace + (trace.empty() || output.empty() ? "" : "\nIt printed:\n") + output;
}

void throw_if_host_error(const std::optional<ProcessExit>& exit, const std::string& output,
                         const fs::path& scratch) {
  require_disk_space(scratch);
  if (exit && exit->status == kSandboxErrorStatus) {
    throw Error("sandbox setup failed: {}", extract_failure_cause(output));
  }
  constexpr int kLoaderFailed = 127;
  if (exit && exit->status == kLoaderFailed &&
      output.contains("error while loading shared libraries")) {
    throw Error("the installation is damaged: {}", extract_failure_cause(output));
  }
}

void throw_if_host_out_of_memory(const std::optional<ProcessExit>& exit, Mebibytes allowed) {
  if (exit && exit->was_oom_killed && exit->peak_memory <= allowed) {
    throw Error(
        "this machine or its container ran out of memory, and the kernel killed a lab program that "
        "used only {:.0f} MiB. Raise the limit, or close other programs",
        exit->peak_memory);
  }
}

std::string extract_failure_cause(std::string output) {
  extract_frames(output);
  // CUDA's error messages span several lines.
  if (const size_t start = output.rfind("libtorch error: "); start != std::string::npos) {
    return output.substr(start, output.find('\n', start) - start);
  }
  constexpr size_t kMaxCauseLength = 400;
  output.erase(output.find_last_not_of('\n') + 1);
  return output.substr(output.rfind('\n') + 1, kMaxCauseLength);
}

}  // namespace clinic
