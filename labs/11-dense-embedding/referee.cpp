// Lab 11: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  referee.report("step_ms", typical(kStepSeries, "ms"));
  referee.report("tensor_mib", highest("tensor_mib", "MiB"));
}

void evaluate_compare_trial(const Setup& /*setup*/, Referee& referee) {
  compare_updates(referee);
  referee.report_ratio("tensors_over_starter", highest("tensor_mib", "MiB"));
  referee.report_ratio("large_over_small", seconds_in("train"), {.starter = "starter-small"});
}

}  // namespace clinic::workload
