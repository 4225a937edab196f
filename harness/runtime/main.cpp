// The entry point of every lab program. It runs the lab's workload as a Google Benchmark, or runs
// the lab's referee.
#include <ATen/CPUGeneratorImpl.h>
#include <fmt/ranges.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <torch/torch.h>

#include <cstdlib>

#include "harness/contract/allocator.hpp"
#include "harness/probes/gpu_activity_probe.hpp"
#include "harness/probes/tensor_probes.hpp"
#include "harness/runtime/benchmark_report.hpp"
#include "harness/runtime/crash_trace.hpp"
#include "harness/runtime/cuda_backend.hpp"
#include "harness/runtime/gpu_smoke_test.hpp"
#include "harness/runtime/hooks.hpp"
#include "harness/runtime/judge_channel.hpp"
#include "harness/runtime/probe_factory.hpp"
#include "harness/runtime/workload.hpp"
#include "platform/process.hpp"

// The linker is told to resolve this symbol, so an exercise's own main() is a duplicate definition,
// and cannot replace the one below.
extern "C" void clinic_require_main() {}

// Weak defaults, which an exercise's definitions override.
[[gnu::weak]] void lab::before_tensors() {}
[[gnu::weak]] std::map<std::string, std::string> lab::environment() { return {}; }

namespace clinic {
namespace {

constexpr const char* kRestartedVariable = "CLINIC_RESTARTED";

/// Priority 101 runs before the exercise's static initializers, which may query libtorch for a GPU.
/// The option parser is not initialized yet, so this scans the arguments that glibc passes.
[[gnu::constructor(101)]] void begin_first_phase(int argc, char** argv) {
  for (const std::string_view argument : std::span(argv, argc)) {
    if (argument == "cuda" || argument == "--device=cuda") cuda::load_plugin();
    if (argument == "tensors" || argument == "--probe=tensors") install_counting_allocator();
  }
  if (is_judged()) trace_fatal_signals();
  mark_phase(kInitPhase);
}

/// Re-executes the program with the variables of lab::environment(), because libraries read some
/// variables at load time. Throws Error for a variable that is not in `allowed_variables`.
void apply_exercise_environment(const LabSpec& lab, const std::vector<std::string>& arguments) {
  const Environment variables = lab::environment();
  if (variables.empty() || std::getenv(kRestartedVariable) != nullptr) return;
  Command restart_command{.arguments = arguments};
  restart_command.arguments[0] = fs::read_symlink("/proc/self/exe");
  for (const auto& [name, value] : variables) {
    if (std::ranges::count(lab.allowed_variables, name) == 0) {
      throw Error(
          "environment() sets {}, which is not among this lab's allowed_variables: {}", name,
          lab.allowed_variables.empty() ? "it has none"
                                        : fmt::to_string(fmt::join(lab.allowed_variables, ", ")));
    }
    restart_command.environment[name] = value;
  }
  restart_command.environment[kRestartedVariable] = "1";
  mark_phase(kRestartPhase);  // Reloading libtorch is not charged to the exercise.
  replace_process(restart_command);
}

/// Reduces variation between processes and machines: huge pages, CPU affinity and malloc
/// thresholds.
void configure_for_reproducibility(const LabSpec& lab, bool is_referee) {
  ::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Huge pages would round resident memory up.
  if (lab.one_core) pin_to_current_core();
  // A referee's memory is not measured, and releasing pages to the kernel would double its time.
  const auto allocator = is_referee ? AllocatorSettings{} : get_allocator_settings(lab);
  if (!allocator) return;
  ::mallopt(M_MMAP_THRESHOLD, allocator->mmap_threshold);
  ::mallopt(M_TRIM_THRESHOLD, allocator->trim_threshold);
  ::mallopt(M_ARENA_MAX, allocator->arenas);
}

torch::Device initialize_device(Device device) {
  if (device == Device::kCpu) return torch::kCPU;
  cuda::get_backend();
  if (!torch::cuda::is_available()) {
    throw Error("--device cuda: this libtorch finds no GPU that it can use");
  }
  const torch::Device gpu(torch::kCUDA, 0);
  torch::zeros(1, gpu).cpu();  // CUDA creates its context on first use.
  return gpu;
}

Contract run_contract(const Workload& workload, const Setup& setup, Contract::Mode mode,
                      const Evidence& evidence) {
  if (!workload.contract)
    throw Error("a check names the trial 'contract', and Workload::contract is not set");
  setup.seed_torch();
  Contract contract(mode, evidence);
  workload.contract(setup, contract);
  return contract;
}

void evaluate_trial(const Workload& workload, const Setup& setup, Referee& referee) {
  const std::string& name = referee.get_trial_name();
  const std::vector<RunSpec>& runs = setup.lab().trial(name).runs;
  if (runs.front().is_contract) {
    run_contract(workload, setup, Contract::Mode::kCompare, referee.evidence(kContractTrial))
        .report(referee);
  } else if (workload.trials.contains(name)) {
    workload.trials.at(name)(setup, referee);
  } else {
    throw Error("workload.cpp has no referee for the trial '{}'", name);
  }
  referee.report_gpu_activity();
  if (name != kObserveTrial) referee.report_unverified_steps(runs);
}

void run_referee(const Workload& workload, const Setup& setup) {
  Referee referee(decode_trial(read_file(setup.options().trial_record)));
  try {
    evaluate_trial(workload, setup, referee);
  } catch (const BadEvidence& evidence) {
    send_to_judge(ValidationError{evidence.what()});
  } catch (const std::out_of_range& missing) {
    if (referee.is_gpu_activity_missing()) throw Error("{}", kGpuActivityMissingReason);
    send_to_judge(
        ValidationError{fmt::format("a run's record is incomplete ({}).", missing.what())});
  }
  for (const Measurement& measurement : referee.get_measurements()) send_to_judge(measurement);
}

void run_training(const Workload& workload, const Setup& setup,
                  const std::vector<std::string>& arguments) {
  const int64_t step_count = setup.options().contract ? 1 : workload.steps(setup);
  run_benchmark(setup.lab().id, step_count, arguments, [&](benchmark::State& state) {
    Run run(setup, state);
    if (setup.options().contract) {
      run.each_step([&](int64_t /*step*/) {
        run_contract(workload, setup, Contract::Mode::kSave, Evidence(setup.options().evidence));
      });
    } else {
      workload.train(setup, run);
    }
    run.finish();
  });
}

/// libtorch seeds its generator on first use with one read of /dev/urandom, and throws on a short
/// read. Under gVisor one read in several hundred is short, and the next one is complete.
void create_default_generator() {
  try {
    at::detail::getDefaultCPUGenerator();
  } catch (const c10::Error&) {
    at::detail::getDefaultCPUGenerator();
  }
}

void run_program(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto options = parse_program_options({arguments.begin() + 1, arguments.end()});
  if (!options) return;
  if (options->smoke_test) {
    run_gpu_smoke_test([] { return initialize_device(Device::kCuda); });
    return;
  }
  const Workload workload = define_workload();
  const fs::path source_directory = fs::path(workload.origin.file_name()).parent_path();
  const LabSpec spec = read_lab_spec(options->lab.empty() ? source_directory : options->lab);
  const LabSpec& lab = select_lab_spec(spec, options->run_options);

  apply_exercise_environment(lab, arguments);
  configure_for_reproducibility(lab, !options->trial_record.empty());
  create_default_generator();
  lab::before_tensors();
  // This must follow the hook, because it makes oneDNN read variables that the hook may set.
  torch::set_num_threads(
      static_cast<int>(lab.resolve_knobs(options->run_options.knobs).at("threads")));
  if (workload.ask_exercise) workload.ask_exercise(lab.device);

  mark_phase(kDeviceStartPhase);
  const torch::Device device = initialize_device(lab.device);
  if (std::ranges::count(options->probes, "tensors") > 0)
    record_early_tensors(get_allocator_monitor(device));
  mark_phase(kSetUpPhase);
  const Setup setup(lab, *options, device);
  if (!options->trial_record.empty()) {
    run_referee(workload, setup);
    return;
  }
  run_training(workload, setup, arguments);
}

}  // namespace
}  // namespace clinic

// NOLINTNEXTLINE(bugprone-exception-escape): a handler would unwind the stack that is to be shown.
int main(int argc, char** argv) {
  if (clinic::is_judged() || std::getenv(clinic::kDebuggedVariable) != nullptr) {
    clinic::trace_uncaught_exceptions();
    clinic::run_program(argc, argv);
    // Skips static destructors: unloading libtorch is slow, and all results have been sent.
    std::fflush(nullptr);
    std::_Exit(0);
  }
  try {
    clinic::run_program(argc, argv);
  } catch (...) {
    return clinic::report_exception();
  }
}
