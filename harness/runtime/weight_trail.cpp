#include "harness/runtime/weight_trail.hpp"

namespace clinic {
namespace {

constexpr const char* kEvidenceName = "trail";
/// The stride is prime, so that the sample covers every index of a convolution kernel.
constexpr int64_t kStride = 13;

Tensors sample_weights(const torch::nn::Module& model) {
  Tensors parts;
  for (const auto& weights : model.parameters()) {
    parts.push_back(weights.detach().reshape(-1).slice(0, 0, {}, kStride));
  }
  return parts;
}

}  // namespace

void extend_trail(Run& run, const torch::nn::Module& model) {
  run.save(kEvidenceName, [&] { return Tensors{torch::cat(sample_weights(model))}; });
}

torch::Tensor largest_moves(const Evidence& evidence, const torch::nn::Module& model,
                            int64_t steps) {
  const torch::Tensor trail = torch::empty({steps + 1, count_elements(sample_weights(model))});
  evidence.load_into(kEvidenceName, {trail});
  return trail.diff(1, 0).abs().amax(1);
}

}  // namespace clinic
