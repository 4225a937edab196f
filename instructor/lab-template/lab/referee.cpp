// Lab 99: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  referee.report("step_ms", typical(kStepSeries, "ms"));
  referee.report("operators", highest("operators", "calls"), "counted");
}

void evaluate_compare_trial(const Setup& setup, Referee& referee) {
  evaluate_observe_trial(setup, referee);
  compare_updates(referee);
  compare_updates(referee, {"counted"});
  referee.report_speed_up("speed_up", seconds_in("train"));
}

}  // namespace clinic::workload
