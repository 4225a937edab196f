#include "harness/judge/machine.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>

#include "harness/judge/emulation.hpp"
#include "platform/error.hpp"
#include "platform/process.hpp"

namespace clinic {
namespace {

struct ProbeResult {
  double value;
  std::string summary;
};

/// Returns the minimum over several attempts, since noise only adds time.
template <typename Operation>
Seconds time_operation(float operand, Operation operation) {
  constexpr int kAttemptCount = 15;
  constexpr int kOperations = 20'000;
  // Volatile, so that the compiler performs each operation, once.
  const volatile float in = operand;
  [[maybe_unused]] volatile float out = 0;
  Seconds fastest = Seconds::max();
  for (int attempt = 0; attempt < kAttemptCount; ++attempt) {
    const auto start = Clock::now();
    for (int i = 0; i < kOperations; ++i) out = operation(in);
    fastest = std::min<Seconds>(fastest, Clock::now() - start);
  }
  return fastest;
}

template <typename Operation>
double measure_subnormal_slowdown(Operation operation) {
  constexpr float kSubnormal = std::numeric_limits<float>::min() / 3;
  return time_operation(kSubnormal, operation) / time_operation(0.3F, operation);
}

/// The value is the penalty for multiplication, which dominates convolutions and optimizers.
ProbeResult probe_subnormal_penalty() {
  const double multiply = measure_subnormal_slowdown([](float x) { return x * 0.9F; });
  return {multiply,
          fmt::format("subnormal operands cost {:.1f}x to multiply, {:.1f}x to add, {:.1f}x to "
                      "divide and {:.1f}x in a square root",
                      multiply, measure_subnormal_slowdown([](float x) { return x + x; }),
                      measure_subnormal_slowdown([](float x) { return x / 1.1F; }),
                      measure_subnormal_slowdown([](float x) { return std::sqrt(x); }))};
}

std::string read_cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::string family;
  for (std::string line; std::getline(info, line);) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string value = line.substr(colon + 2);
    if (line.starts_with("cpu family") || line.starts_with("CPU implementer")) family = value;
    if (line.starts_with("CPU part")) return fmt::format("Arm part {} of maker {}", value, family);
    if (line.starts_with("model name")) return fmt::format("{} (family {})", value, family);
  }
  return "unknown CPU";
}

CompletedProcess run_gpu_probe() {
  CompletedProcess probe =
      run_command({{CLINIC_SCRIPTS "find-gpu", std::to_string(CLINIC_CUDA_MAJOR)}}, Seconds::max());
  probe.output = probe.output.substr(0, probe.output.find('\n'));
  return probe;
}

std::string require_gpu_name() {
  const CompletedProcess probe = run_gpu_probe();
  if (!probe.succeeded()) throw Error("--device cuda: {}", probe.output);
  if constexpr (CLINIC_CUDA_MAJOR == 0) {
    throw Error("--device cuda: this build's libtorch has no CUDA (see docs/gpu.md)");
  }
  return probe.output;
}

}  // namespace

Machine detect_machine(Device device) {
  utsname system{};
  ::uname(&system);
  int cores = 1;
  Mebibytes memory = 0;
  const CompletedProcess limits = run_command({{CLINIC_SCRIPTS "find-limits"}}, Seconds::max());
  if (!(std::istringstream(limits.output) >> cores >> memory))
    throw Error("this container's limits cannot be read: {}", limits.output);
  return {.cpu = read_cpu_name(),
          .cores = cores,
          .system = fmt::format("{} {} {}", system.sysname, system.release, system.machine),
          .versions = {{"clinic", CLINIC_VERSION},
                       {"libtorch", CLINIC_TORCH_VERSION},
                       {"compiler", CLINIC_COMPILER}},
          .gpu = device == Device::kCuda ? require_gpu_name() : "",
          .memory_limit = memory > 0 ? std::optional(memory) : std::nullopt,
          .emulator = find_emulator()};
}

Mebibytes get_compiler_memory() { return CLINIC_COMPILER_IS_CLANG ? 640 : 1536; }

Mebibytes get_required_memory(const LabSpec& lab) {
  constexpr Mebibytes kJudgeAndBareProcess = 190;
  return std::max(kJudgeAndBareProcess + lab.memory_limit, get_compiler_memory());
}

void require_memory(const Machine& machine, const LabSpec& lab) {
  if (!machine.memory_limit || *machine.memory_limit >= get_required_memory(lab)) return;
  throw Error(
      "{} needs {:.0f} MiB of memory, and this container's limit is {:.0f} MiB. Raise it, as with "
      "docker run --memory",
      lab.id, get_required_memory(lab), *machine.memory_limit);
}

void require_suitable_kernel(const LabSpec& lab) {
  if (!lab.measures_threads || !is_gvisor()) return;
  throw Error(
      "{} cannot be judged under gVisor, where threads cost other time and memory than on Linux. "
      "Check it in an ordinary container or a virtual machine",
      lab.id);
}

std::string detect_gpu() { return run_gpu_probe().output; }

std::optional<std::string> find_exemption(const CheckSpec& check) {
  if (check.timed && !find_emulator().empty()) return "Timings are not valid under emulation.";
  if (!check.precondition) return std::nullopt;
  const Precondition& precondition = *check.precondition;
  if (precondition.probe != "subnormal_penalty") {
    throw Error("the check '{}' needs the probe '{}'; the only one is 'subnormal_penalty'",
                check.quantity.name, precondition.probe);
  }
  const ProbeResult probe = probe_subnormal_penalty();
  if (probe.value >= precondition.minimum) return std::nullopt;
  return fmt::format("{} Here {}.", precondition.otherwise, probe.summary);
}

std::vector<std::string> find_exemptions(const LabSpec& lab) {
  std::vector<std::string> reasons;
  for (const CheckSpec& check : lab.checks) {
    const auto reason = find_exemption(check);
    if (reason && std::ranges::count(reasons, *reason) == 0) reasons.push_back(*reason);
  }
  return reasons;
}

}  // namespace clinic
