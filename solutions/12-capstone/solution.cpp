// Lab 12: a training pipeline that loads, learns, validates and logs in each step.
#include "lab.hpp"

namespace lab {
namespace {

namespace F = torch::nn::functional;

torch::Tensor predict(Model& model, const torch::Tensor& images,
                      const torch::Tensor& photographers) {
  const torch::Tensor habits =
      F::embedding(photographers, model.habits, F::EmbeddingFuncOptions().sparse(true));
  return model.head(model.vision->forward(images) + habits);
}

}  // namespace

Photos load(const Photos& collection, const torch::Tensor& indices) {
  const torch::Tensor images =
      collection.images.index_select(0, indices).to(torch::kFloat32) / 127.5 - 1;
  return {images, collection.photographers.index_select(0, indices),
          collection.labels.index_select(0, indices)};
}

void learn(Model& model, torch::optim::Optimizer& optimizer, const Photos& batch) {
  const torch::Tensor logits = predict(model, batch.images, batch.photographers);
  optimizer.zero_grad();
  F::cross_entropy(logits, batch.labels).backward();
  optimizer.step();
}

torch::Tensor validate(Model& model, const Photos& held_out) {
  const torch::NoGradGuard no_grad;
  return predict(model, held_out.images, held_out.photographers);
}

torch::Tensor log_weights(const Model& model, int64_t bins) {
  const torch::Tensor weights =
      torch::nn::utils::parameters_to_vector(model.vision->parameters()).detach();
  const torch::Tensor places = ((weights + 0.125) * 4 * bins).clamp(0, bins - 1).to(torch::kInt64);
  return places.bincount({}, bins);
}

}  // namespace lab
