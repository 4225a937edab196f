// Lab 09: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

void report_operators_per_sample(Referee& referee) {
  const RunRecord& run = referee.run("counted");
  referee.report("operators_per_sample", highest("operators", "calls").of(run) /
                                             static_cast<double>(run.knobs.at("samples")));
}

}  // namespace

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  const std::vector<double>& step_times = referee.run("exercise").series.at(kStepSeries);
  referee.report("largest_ms", step_times.back());
  referee.report("half_ms", step_times.at((step_times.size() - 1) / 2));
  report_operators_per_sample(referee);
}

void evaluate_compare_trial(const Setup& /*setup*/, Referee& referee) {
  for (const RunPair& runs : {RunPair{}, RunPair{"counted", "starter-counted"}}) {
    compare_outputs(referee, "confusion matrices", runs);
    compare_outputs(referee, "fingerprints of the mistakes", runs);
  }
  report_operators_per_sample(referee);
  referee.report_speed_up("speed_up", seconds_in("large"));
  const double normalised_seconds =
      referee.run("exercise").seconds_with_init("large") / (2 * kSizeRatio);
  referee.report(
      "large_over_small",
      normalised_seconds / (referee.run("starter").phase("small").seconds / kSmallSteps));
}

}  // namespace clinic::workload
