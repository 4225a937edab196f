// Verifies that an exercise trains on the batches it is given, although it may choose its batch
// size, learning rate and precision.
//
// Under SGD with momentum, at any learning rate, an update is a linear combination of the previous
// update, the batch's gradient and, with weight decay, the weights. The referee computes that
// gradient, fits the coefficients and measures the residual.
#pragma once

#include <torch/nn/module.h>

#include <functional>

#include "harness/runtime/referee.hpp"
#include "harness/runtime/run.hpp"

namespace clinic {

/// The flattened parameters around one step, and the referee's gradient at `before`.
struct AuditedStep {
  torch::Tensor earlier;
  torch::Tensor before;
  torch::Tensor after;
  torch::Tensor gradient;
};

/// Returns the norm of the fit's residual divided by the norm of the update's gradient component.
/// It is near 0 for a correct step, and near 1 for a step on half of the batch. `max_gradient_norm`
/// is the largest gradient norm among the audited steps.
double gradient_mismatch(const AuditedStep& step, double max_gradient_norm);

/// Reports each of GradientAudit::measure()'s results as "gradient_mismatch".
void report_gradient_mismatches(Referee& referee, const std::map<int64_t, double>& mismatches);

class GradientAudit {
 public:
  /// Audits every step if `steps` is at most `count`, and otherwise `count` steps from
  /// Setup::unannounced_steps(). An observation run audits none.
  GradientAudit(const Setup& setup, int64_t steps, int64_t count);

  /// For the run: saves the parameters if an audited step needs them. Call it before the first step
  /// and after each step.
  void after_steps(Run& run, int64_t steps_taken, const torch::nn::Module& model) const;

  /// For the referee: returns gradient_mismatch() of each audited step, by step. `compute_loss`
  /// runs `model` on that step's batch. Reports "untrained_tensors".
  std::map<int64_t, double> measure(
      Referee& referee, const Evidence& evidence, torch::nn::Module& model,
      const std::function<torch::Tensor(int64_t step)>& compute_loss) const;

  /// Calls measure(), and reports each result as "gradient_mismatch".
  void report(Referee& referee, const Evidence& evidence, torch::nn::Module& model,
              const std::function<torch::Tensor(int64_t step)>& compute_loss) const;

 private:
  /// Returns whether a schedule's learning rate may be 0 in `step`, which makes it unverifiable.
  bool allows_zero_rate(int64_t step) const {
    return step < 2 || step >= step_count_ - step_count_ / 20;
  }

  int64_t step_count_;
  std::set<int64_t> audited_steps_;
};

}  // namespace clinic
