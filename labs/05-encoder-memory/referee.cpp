// Lab 05: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

/// Returns the growth of peak resident memory after warm-up, which malloc_trim() cannot hide.
Mebibytes get_peak_growth(const RunRecord& run) {
  return run.phase("train").peak_after - run.phase("warm-up").peak_after;
}

double get_training_seconds(const RunRecord& run) {
  return run.seconds_with_init("warm-up") + run.phase("train").seconds;
}

Mebibytes get_retained_memory(const RunRecord& run) {
  return run.phase("settle").resident_after - run.phase(kInitPhase).resident_before;
}

void report_retained_per_shape(const Setup& setup, Referee& referee,
                               Mebibytes largest_size_memory) {
  const Mebibytes mixed_sizes_memory = get_retained_memory(referee.run("exercise"));
  const auto shape_count = static_cast<double>(setup.knob("steps") - kWarmUpSteps);
  referee.report("kept_per_shape", (mixed_sizes_memory - largest_size_memory) / shape_count,
                 fmt::format("The process retains {1:.1f} MiB after {0} input sizes, and {2:.1f} "
                             "MiB after only the largest size.",
                             shape_count, mixed_sizes_memory, largest_size_memory));
}

}  // namespace

void evaluate_timing_trial(const Setup& /*setup*/, Referee& referee) {
  compare_updates(referee);
  referee.report_ratio("time_over_starter", {get_training_seconds, "s"});
}

void evaluate_memory_trial(const Setup& setup, Referee& referee) {
  evaluate_timing_trial(setup, referee);
  compare_updates(referee, {"largest", "starter-largest"});
  // Allocating memory early, or in every run, must not improve a metric, so both baselines are
  // capped at the starter's values.
  report_retained_per_shape(setup, referee,
                            std::min(get_retained_memory(referee.run("largest")),
                                     get_retained_memory(referee.run("starter-largest"))));
  const auto get_warm_up_peak = peak_memory("warm-up").of;
  const Mebibytes starter_warm_up_peak = get_warm_up_peak(referee.run("starter"));
  const auto get_adjusted_growth = [&](const RunRecord& run) {
    return get_peak_growth(run) + std::max(get_warm_up_peak(run) - starter_warm_up_peak, 0.0);
  };
  referee.report_ratio("peak_over_starter", peak_memory());
  referee.report_ratio("growth_over_starter", {get_adjusted_growth, "MiB"});
}

void evaluate_device_trial(const Setup& setup, Referee& referee) {
  evaluate_timing_trial(setup, referee);
  compare_updates(referee, {"largest", "starter-largest"});
  const Measure reserved = highest("reserved_mib", "MiB");
  referee.report_ratio("allocated_over_starter", highest("tensor_mib", "MiB"));
  referee.report_ratio("reserved_over_starter", reserved);
  referee.report("reserved_over_largest",
                 reserved.of(referee.run("exercise")) / reserved.of(referee.run("largest")));
}

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  report_retained_per_shape(setup, referee, get_retained_memory(referee.run("largest")));
  const RunRecord& run = referee.run("exercise");
  referee.report("peak_mib", peak_memory());
  referee.report("growth_mib", get_peak_growth(run));
  referee.report("train_s", get_training_seconds(run));
}

}  // namespace clinic::workload
