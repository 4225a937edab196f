// Lab 01: the referee, which computes the metrics in lab.toml from each trial's runs.
#include "harness/contract/quantile.hpp"
#include "harness/runtime/subnormals.hpp"
#include "harness/runtime/weight_trail.hpp"
#include "workload.hpp"

namespace clinic::workload {
namespace {

void report_irregular_steps(const Setup& setup, const TrainingState& state, Referee& referee) {
  // With the default betas, an Adam update is at most 7.3 times the learning rate.
  const double max_update = 10 * state.optimizer.param_groups().at(0).options().get_lr();
  const torch::Tensor max_updates =
      largest_moves(referee.evidence("training"), state.model, setup.knob("steps"));
  const torch::Tensor irregular_steps = (max_updates.eq(0) | max_updates.gt(max_update)).nonzero();
  const int64_t first_irregular_step =
      irregular_steps.numel() > 0 ? irregular_steps[0].item<int64_t>() : 0;
  referee.report(
      "irregular_steps", static_cast<double>(irregular_steps.numel()),
      fmt::format("In step {} the largest weight update is {:.2g}, which Adam cannot produce.",
                  first_irregular_step, max_updates[first_irregular_step].item<double>()));
}

}  // namespace

void evaluate_training_trial(const Setup& setup, Referee& referee) {
  const Evidence evidence = referee.evidence("training");
  TrainingSession starter(setup);
  const ReplayWindows windows = make_replay_windows(setup, setup.knob("steps"));
  const int64_t weight_count = count_elements(weights_of(starter.state().model));
  windows.visit_saved_states(
      evidence, starter.state(), [&](int64_t step, const torch::Tensor& state) {
        referee.report(
            "subnormal_share", subnormal_share({state}),
            fmt::format(
                "Counted after step {}, where {:.0f} of the {} values were subnormal: {:.0f} "
                "in the weights, and the rest in Adam's state.",
                step, subnormal_share({state}) * static_cast<double>(state.numel()), state.numel(),
                subnormal_share({state.slice(0, 0, weight_count)}) *
                    static_cast<double>(weight_count)));
      });
  // Subnormals are far below the gate's tolerance, and would slow down the replay on some CPUs.
  at::globalContext().setFlushDenormal(true);
  windows.report(referee, evidence, starter.state(), [&](int64_t step) { starter.run_step(step); });
  report_irregular_steps(setup, starter.state(), referee);
}

void evaluate_timing_trial(const Setup& setup, Referee& referee) {
  TrainingSession starter(setup);
  const int64_t first_step = resume_training(setup, starter, referee.evidence("training"));
  make_replay_windows(setup, referee.run("late").knobs.at("steps"))
      .report(
          referee, referee.evidence("late"), starter.state(),
          [&](int64_t step) { starter.run_step(first_step + step); }, first_step);
  referee.report("late_over_early", referee.run("late").phase("train").seconds /
                                        referee.run("early").phase("train").seconds);
}

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  const Series& series = referee.run("training").series;
  const std::vector<double>& step_times = series.at(kStepSeries);
  const ptrdiff_t window_size = std::max<ptrdiff_t>(1, std::ssize(step_times) / 10);
  referee.report("early_ms", median({step_times.begin(), step_times.begin() + window_size}));
  referee.report("late_ms", median({step_times.end() - window_size, step_times.end()}));
  referee.report("subnormal_share", series.at("subnormal_share").back());
}

}  // namespace clinic::workload
