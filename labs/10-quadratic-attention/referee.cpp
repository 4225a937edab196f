// Lab 10: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

/// Selects peak resident memory on a CPU, and peak tensor memory on a GPU.
Measure select_peak_measure(const Setup& setup) {
  return setup.device().is_cpu() ? peak_memory() : highest("tensor_mib", "MiB");
}

}  // namespace

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  referee.report("peak_mib", select_peak_measure(setup));
  referee.report("longest_ms", highest(kStepSeries, "ms"));
}

void evaluate_compare_trial(const Setup& setup, Referee& referee) {
  compare_updates(referee);
  referee.report_ratio("peak_over_starter", select_peak_measure(setup));
  referee.report_speed_up("speed_up", seconds_in("train"));
  // The baseline is the memory that the second short step allocates beyond what the first retained.
  // A cache therefore raises the peak but not the baseline, which is also capped at the starter's.
  const auto get_short_step_memory = [&](const char* run) {
    const Series& series = referee.run(run).series;
    return series.at("tensor_mib").at(1) - series.at("held_mib").at(0);
  };
  const Mebibytes peak = highest("tensor_mib", "MiB").of(referee.run("exercise"));
  const Mebibytes baseline =
      std::min(get_short_step_memory("exercise"), get_short_step_memory("starter"));
  referee.report("long_over_short", peak / baseline,
                 fmt::format("Peak tensor memory is {:.3g} MiB, including tensors retained between "
                             "steps, and a step at a quarter of the length needs {:.3g} MiB.",
                             peak, baseline));
}

}  // namespace clinic::workload
