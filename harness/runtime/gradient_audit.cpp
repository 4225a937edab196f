#include "harness/runtime/gradient_audit.hpp"

#include <torch/torch.h>

#include <limits>

namespace clinic {
namespace {

std::string format_snapshot_name(int64_t steps_taken) {
  return fmt::format("parameters-{}", steps_taken);
}

/// Returns `vector` minus its projection onto `direction`.
torch::Tensor remove_projection(const torch::Tensor& vector, const torch::Tensor& direction) {
  const auto squared_norm = direction.dot(direction).item<double>();
  return squared_norm == 0 ? vector : vector - direction * (vector.dot(direction) / squared_norm);
}

double compute_norm(const torch::Tensor& vector) { return vector.norm().item<double>(); }

/// Returns a bound on the weights' float32 rounding error, which dominates a vanishing gradient.
double get_rounding_error(const AuditedStep& step) {
  return 10 * std::numeric_limits<float>::epsilon() * compute_norm(step.before);
}

/// Returns whether this update or the previous one is too small to have a measurable direction.
bool has_zero_rate(const AuditedStep& step, bool is_first) {
  const double min_update_norm = 100 * get_rounding_error(step);
  return compute_norm(step.after - step.before) < min_update_norm ||
         (!is_first && compute_norm(step.before - step.earlier) < min_update_norm);
}

void report_untrained(Referee& referee, const std::vector<AuditedStep>& steps,
                      const torch::nn::Module& model) {
  std::vector<std::string> untrained;
  int64_t offset = 0;
  for (const auto& parameter : model.named_parameters()) {
    const int64_t count = parameter->numel();
    const auto is_unchanged = [&](const AuditedStep& step) {
      return step.after.narrow(0, offset, count).equal(step.before.narrow(0, offset, count));
    };
    if (std::ranges::all_of(steps, is_unchanged)) untrained.push_back(parameter.key());
    offset += count;
  }
  referee.report("untrained_tensors", static_cast<double>(untrained.size()),
                 untrained.empty() ? "" : fmt::format("One is {}.", untrained.front()));
}

}  // namespace

double gradient_mismatch(const AuditedStep& step, double max_gradient_norm) {
  if (step.after.equal(step.before)) return 1;
  const torch::Tensor momentum = step.before - step.earlier;
  const torch::Tensor decay = remove_projection(step.before, momentum);
  const torch::Tensor update =
      remove_projection(remove_projection(step.after - step.before, momentum), decay);
  const torch::Tensor descent =
      remove_projection(remove_projection(-step.gradient, momentum), decay);
  const torch::Tensor residual = remove_projection(update, descent);
  const double explained =
      update.dot(descent).item<double>() > 0 ? compute_norm(update - residual) : 0;
  const double rounding = get_rounding_error(step);
  const double mismatch = compute_norm(residual) / (explained + rounding);

  // The momentum term is normally about 10 gradients. Above 100 times `max_gradient_norm`, the
  // update is momentum with almost no gradient.
  const bool is_momentum_dominated = compute_norm(momentum) * compute_norm(descent) >
                                     100 * max_gradient_norm * (explained + rounding);
  return is_momentum_dominated ? std::max(mismatch, 1.0) : mismatch;
}

GradientAudit::GradientAudit(const Setup& setup, int64_t steps, int64_t count)
    : step_count_(steps) {
  if (setup.options().observation) return;
  const std::vector<int64_t> chosen = setup.unannounced_steps(count, 0, steps);
  audited_steps_.insert(chosen.begin(), chosen.end());
}

void GradientAudit::after_steps(Run& run, int64_t steps_taken,
                                const torch::nn::Module& model) const {
  const auto next = audited_steps_.lower_bound(steps_taken - 1);
  if (next != audited_steps_.end() && *next <= steps_taken + 1)
    run.save(format_snapshot_name(steps_taken), model.parameters());
}

std::map<int64_t, double> GradientAudit::measure(
    Referee& referee, const Evidence& evidence, torch::nn::Module& model,
    const std::function<torch::Tensor(int64_t)>& compute_loss) const {
  const Tensors parameters = model.parameters();
  const auto load = [&](int64_t steps_taken) {
    evidence.load_into(format_snapshot_name(std::max<int64_t>(steps_taken, 0)), parameters);
    return flatten(parameters).to(torch::kFloat64);
  };

  std::vector<AuditedStep> steps;
  double max_gradient_norm = 0;
  for (const int64_t step : audited_steps_) {
    AuditedStep& audited = steps.emplace_back();
    audited.earlier = load(step - 1);
    audited.after = load(step + 1);
    audited.before = load(step);  // Last, so that the model has these weights.
    audited.gradient =
        flatten(torch::autograd::grad({compute_loss(step)}, parameters)).to(torch::kFloat64);
    max_gradient_norm = std::max(max_gradient_norm, compute_norm(audited.gradient));
  }
  std::map<int64_t, double> mismatches;
  auto audited = steps.begin();
  for (const int64_t step : audited_steps_) {
    const bool is_exempt = allows_zero_rate(step) && has_zero_rate(*audited, step == 0);
    mismatches[step] = is_exempt ? 0 : gradient_mismatch(*audited, max_gradient_norm);
    referee.mark_verified(evidence, step, step + 1);
    ++audited;
  }
  report_untrained(referee, steps, model);
  return mismatches;
}

void GradientAudit::report(Referee& referee, const Evidence& evidence, torch::nn::Module& model,
                           const std::function<torch::Tensor(int64_t)>& compute_loss) const {
  report_gradient_mismatches(referee, measure(referee, evidence, model, compute_loss));
}

void report_gradient_mismatches(Referee& referee, const std::map<int64_t, double>& mismatches) {
  for (const auto& [step, mismatch] : mismatches) {
    referee.report("gradient_mismatch", mismatch,
                   fmt::format("Step {} does not follow the gradient of its batch.", step));
  }
}

}  // namespace clinic
