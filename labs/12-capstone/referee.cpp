// Lab 12: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "workload.hpp"

namespace clinic::workload {
namespace {

constexpr std::array kStages = {"load", "learn", "validate", "log"};

}  // namespace

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  referee.report("step_ms", typical(kStepSeries, "ms"));
  for (const std::string stage : kStages)
    referee.report(stage + "_ms", typical(stage + "_ms", "ms"));
  for (const char* metric_name :
       {"page_faults", "context_switches", "operators", "host_reads", "tensor_mib"})
    referee.report(metric_name, typical(metric_name, ""), "probed");
}

void evaluate_compare_trial(const Setup& setup, Referee& referee) {
  compare_updates(referee);
  compare_outputs(referee, "held-out logits");
  // Rounding may move a weight or two across the edge of a bin.
  const torch::Tensor expected = referee.evidence("starter").load("histograms");
  const torch::Tensor actual = referee.evidence("exercise").load_like("histograms", expected);
  referee.report("histogram_error",
                 (actual - expected).view({-1, kBinCount}).abs().sum(1).max().item<double>() / 2);

  for (const std::string stage : kStages)
    referee.report_speed_up(stage + "_speed_up", typical(stage + "_ms", "ms"));
  for (const CheckSpec& tier : setup.lab().checks) {
    if (tier.kind == CheckKind::kEffect)
      referee.report_speed_up(tier.quantity.name, seconds_in("train"));
  }
}

}  // namespace clinic::workload
