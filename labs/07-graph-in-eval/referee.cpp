// Lab 07: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

/// Returns the peak memory up to the end of `phase`, which is `step_count` steps into the run:
/// resident memory on a CPU, and tensor memory on a GPU.
Mebibytes get_peak_memory_until(const Setup& setup, const RunRecord& run, const std::string& phase,
                                int64_t step_count) {
  if (setup.device().is_cpu()) return peak_memory(phase).of(run);
  Mebibytes peak = 0;
  for (int64_t step = 0; step < step_count; ++step)
    peak = std::max(peak, run.series.at("tensor_mib").at(step));
  return peak;
}

/// Allocating memory early must not improve a metric, so the run `starter` caps the baselines.
void report_memory(const Setup& setup, Referee& referee, const std::string& starter) {
  const auto get_baseline = [&](const std::string& phase, int64_t step_count) {
    return std::min(get_peak_memory_until(setup, referee.run("exercise"), phase, step_count),
                    get_peak_memory_until(setup, referee.run(starter), phase, step_count));
  };
  const Mebibytes peak =
      get_peak_memory_until(setup, referee.run("exercise"), "validate", count_steps(setup));
  const Mebibytes training_peak = get_baseline("train", kTrainingSteps);
  referee.report("training_mib", training_peak);
  referee.report("peak_mib", peak);
  referee.report("peak_over_training", peak / training_peak,
                 fmt::format("Peak memory is {:.0f} MiB in validation, and {:.0f} MiB in training.",
                             peak, training_peak));
  if (const auto later_batch_count = static_cast<double>(setup.knob("batches") - 1);
      later_batch_count > 0) {
    referee.report("growth_per_batch",
                   (peak - get_baseline("first batch", kTrainingSteps + 1)) / later_batch_count);
  }
}

}  // namespace

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  report_memory(setup, referee, "exercise");
}

void evaluate_compare_trial(const Setup& setup, Referee& referee) {
  compare_updates(referee);
  compare_outputs(referee, "validation loss");
  compare_outputs(referee, "probabilities");
  report_memory(setup, referee, "starter");
}

}  // namespace clinic::workload
