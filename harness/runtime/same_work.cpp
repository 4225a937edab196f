#include "harness/runtime/same_work.hpp"

namespace clinic {
namespace {

constexpr std::string_view kChangePrefix = "change of ";

}  // namespace

std::map<std::string, torch::Tensor> get_named_weights(const torch::nn::Module& model) {
  std::map<std::string, torch::Tensor> weights;
  for (const auto& item : model.named_parameters()) weights[item.key()] = item.value();
  for (const auto& item : model.named_buffers()) weights[item.key()] = item.value();
  return weights;
}

void train_and_save(Run& run, const torch::nn::Module& model, const PhaseStarts& phases,
                    const std::function<void(int64_t)>& take_step) {
  std::map<std::string, torch::Tensor> initial = get_named_weights(model);
  for (auto& [name, weights] : initial) weights = flatten({weights});
  run.each_step(phases, take_step);
  run.phase(kShutDownPhase);
  for (const auto& [name, weights] : get_named_weights(model)) {
    if (!initial.contains(name) || initial[name].numel() != weights.numel()) continue;
    run.save(std::string(kChangePrefix) + name, {initial[name].neg_().add_(flatten({weights}))});
  }
}

void compare_updates(Referee& referee, const RunPair& runs) {
  // A tensor whose true gradient is zero changes by rounding alone.
  constexpr double kNegligibleFraction = 1e-4;
  const Evidence starter_evidence = referee.evidence(runs.starter);
  std::map<std::string, std::pair<double, double>> error_and_expected_norms;
  double max_norm = 0;
  for (const std::string& name : starter_evidence.list_names()) {
    if (!name.starts_with(kChangePrefix)) continue;
    const torch::Tensor expected = starter_evidence.load(name);
    const torch::Tensor actual = referee.evidence(runs.exercise).load_like(name, expected);
    const auto norm = expected.norm().item<double>();
    error_and_expected_norms[name] = {actual.sub_(expected).norm().item<double>(), norm};
    max_norm = std::max(max_norm, norm);
  }
  if (max_norm == 0) throw Error("the starter's run saved no change of the weights");
  double max_distance = 0;
  std::string worst_name;
  for (const auto& [name, entry] : error_and_expected_norms) {
    const double distance = entry.first / std::max(entry.second, kNegligibleFraction * max_norm);
    if (std::isnan(distance) || distance > max_distance)
      std::tie(max_distance, worst_name) = std::pair(distance, name);
  }
  referee.report("update_distance", max_distance, fmt::format("The {} differs most.", worst_name));
  referee.mark_verified(referee.evidence(runs.exercise));
}

void compare_outputs(Referee& referee, const std::string& name, const RunPair& runs) {
  const torch::Tensor expected = referee.evidence(runs.starter).load(name);
  const torch::Tensor actual = referee.evidence(runs.exercise).load_like(name, expected);
  if (expected.numel() == 0) throw Error("the starter saves nothing as '{}'", name);
  const torch::Tensor errors = (actual - expected).abs();
  const auto worst_index = errors.argmax().item<int64_t>();
  const auto error = errors[worst_index].item<double>();
  referee.report(
      "output_error", error == 0 ? 0 : error / expected.abs().max().item<double>(),
      fmt::format("In the {}, value {} is {:.6g}, and the starter's {:.6g}.", name, worst_index,
                  actual[worst_index].item<double>(), expected[worst_index].item<double>()));
  referee.mark_verified(referee.evidence(runs.exercise));
}

}  // namespace clinic
