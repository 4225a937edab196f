// Lab 11: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// Classifies a bag of tokens by the mean of their embeddings.
struct BagModel : torch::nn::Module {
  BagModel(int64_t vocabulary, int64_t classes);

  torch::Tensor table;     ///< float [vocabulary, width]: one row per token.
  torch::nn::Linear head;  ///< Maps [batch, width] to logits [batch, classes].
};

/// You define this. Performs one update. `tokens` is int64 [batch, length] and `labels` is int64
/// [batch], both on the model's device, with any sizes and strides. The optimizer is plain SGD with
/// the learning rate kRate, and has all of the model's parameters.
void train_step(BagModel& model, torch::optim::Optimizer& optimizer, const torch::Tensor& tokens,
                const torch::Tensor& labels);

constexpr double kRate = 0.5;

}  // namespace lab
