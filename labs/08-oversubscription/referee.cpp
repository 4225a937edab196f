// Lab 08: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {

void evaluate_observe_trial(const Setup& setup, Referee& referee) {
  const double step_ms = typical(kStepSeries, "ms").of(referee.run("exercise"));
  referee.report("images_per_s", 1000 * static_cast<double>(setup.knob("batch_size")) / step_ms);
  referee.report("context_switches", mean("context_switches", "switches"));
}

void evaluate_compare_trial(const Setup& /*setup*/, Referee& referee) {
  compare_updates(referee, {.starter = "floor"});
  const Measure switches = mean("context_switches", "switches");
  if (switches.of(referee.run("floor")) == 0) {
    for (const char* name : {"context_switches", "time_over_floor"})
      referee.cannot_tell(name, "This kernel does not report context switches.");
    return;
  }
  referee.report("context_switches", switches);
  // On a dedicated core, CPU time equals wall-clock time. On a busy machine wall-clock time would
  // vary tenfold, because threads that wait for each other yield whole time slices.
  referee.report_ratio("time_over_floor", cpu_seconds_in("train"), {.starter = "floor"});
}

}  // namespace clinic::workload
