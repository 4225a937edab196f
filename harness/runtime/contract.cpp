#include "harness/runtime/contract.hpp"

#include <fmt/ranges.h>
#include <torch/torch.h>

#include "harness/runtime/crash_trace.hpp"
#include "harness/runtime/same_work.hpp"

namespace clinic {
namespace {

std::string format_index(int64_t flat_index, c10::IntArrayRef shape) {
  std::vector<int64_t> index(shape.size());
  for (size_t dimension = shape.size(); dimension-- > 0; flat_index /= shape[dimension])
    index[dimension] = flat_index % shape[dimension];
  return shape.empty() ? "" : fmt::format(" at [{}]", fmt::join(index, ", "));
}

std::optional<std::string> find_difference(const std::string& name, const torch::Tensor& expected,
                                           const torch::Tensor& actual_shape,
                                           const torch::Tensor& actual, Tolerance tolerance) {
  if (expected.numel() == 0 && actual.numel() == 0) return std::nullopt;
  const std::span shape(actual_shape.const_data_ptr<float>(),
                        std::min<int64_t>(actual_shape.numel(), 8));
  if (!std::ranges::equal(shape, expected.sizes()) || actual.numel() != expected.numel()) {
    return fmt::format("{} has the shape [{}], and the starter's [{}]", name,
                       fmt::join(shape, ", "), fmt::join(expected.sizes(), ", "));
  }
  const torch::Tensor values = flatten({expected});
  const torch::Tensor errors = (actual - values).abs();
  const auto excess = (errors - tolerance.absolute).clamp_min(0).norm().item<double>();
  if (excess <= tolerance.relative * values.norm().item<double>()) return std::nullopt;
  const auto worst_index = errors.argmax().item<int64_t>();
  return fmt::format("{}{} is {:.6g}, and the starter's {:.6g}", name,
                     format_index(worst_index, expected.sizes()),
                     actual[worst_index].item<double>(), values[worst_index].item<double>());
}

}  // namespace

torch::Tensor make_non_contiguous(const torch::Tensor& tensor) {
  std::vector<int64_t> strides;
  int64_t stride = 2;
  for (const int64_t size : tensor.sizes()) strides.push_back(std::exchange(stride, stride * size));
  // The gaps are zeros, so that code which ignores the strides fails in the same way each time.
  return torch::zeros({stride}, tensor.options()).as_strided(tensor.sizes(), strides).copy_(tensor);
}

void Contract::begin_case(const std::string& description) {
  description_ = description;
  case_differs_ = false;
  torch::manual_seed(++seed_);
  set_failure_context("The edge input was: " + description);
}

void Contract::expect_same(const std::string& name, const torch::Tensor& value,
                           Tolerance tolerance) {
  const torch::Tensor dense_value = value.defined() ? value.detach().to_dense() : torch::empty(0);
  const std::string values_file = fmt::format("value-{}", value_count_);
  const std::string shape_file = fmt::format("shape-{}", value_count_++);
  if (mode_ == Mode::kSave) {
    evidence_.append(values_file, {dense_value});
    evidence_.append(shape_file, {torch::tensor(dense_value.sizes())});
  } else if (const auto difference = find_difference(name, dense_value, evidence_.load(shape_file),
                                                     evidence_.load(values_file), tolerance)) {
    add_difference(*difference);
  }
}

void Contract::expect_same_update(const torch::nn::Module& model,
                                  const std::function<void()>& step) {
  constexpr double kRelativeTolerance = 0.002;
  // A tensor whose true gradient is zero changes only by the rounding errors of the others.
  constexpr double kNegligibleChange = 1e-4;
  std::map<std::string, torch::Tensor> changes = get_named_weights(model);
  for (auto& [name, weights] : changes) weights = weights.detach().clone();
  step();
  const std::map<std::string, torch::Tensor> updated = get_named_weights(model);
  double largest_change = 0;
  for (auto& [name, change] : changes) {
    change = updated.at(name).detach() - change;
    if (change.is_floating_point())
      largest_change = std::max(largest_change, change.abs().max().item<double>());
  }
  for (const auto& [name, change] : changes) {
    const double rounding =
        4 * std::numeric_limits<float>::epsilon() * updated.at(name).abs().max().item<double>();
    expect_same("the change of " + name, change,
                {kRelativeTolerance, rounding + kNegligibleChange * largest_change});
  }
}

void Contract::add_difference(const std::string& difference) {
  if (std::exchange(case_differs_, true) || differing_case_count_++ > 0) return;
  first_difference_ =
      fmt::format("The smallest input that differs is {}: {}.", description_, difference);
}

void Contract::report(Referee& referee) const {
  if (value_count_ == 0) throw Error("the lab's contract compares no value");
  referee.report(kEdgeInputs, differing_case_count_, first_difference_);
  referee.mark_verified(evidence_);
}

}  // namespace clinic
