// Lab 12: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// Classifies a photograph from its pixels and its photographer. It has no dropout and no batch
/// normalisation.
struct Model : torch::nn::Module {
  Model(int64_t photographers, int64_t classes);

  torch::Tensor habits;          ///< float [photographers, width]: an embedding table.
  torch::nn::Sequential vision;  ///< Maps float [batch, 3, side, side] to [batch, width].
  torch::nn::Linear head;        ///< Maps [batch, width] to logits [batch, classes].
};

/// `images` is uint8 [N, 3, side, side] in the collection, and float in a batch. The other tensors
/// are int64 [N].
struct Photos {
  torch::Tensor images;
  torch::Tensor photographers;
  torch::Tensor labels;
};

// You define these four functions. Each step calls them in this order. None may modify a collection
// or a batch. Tensors may have any sizes and strides. The model, the collection and the held-out
// photos are the same objects in every step.

/// Returns a batch of the collection's photos at `indices`, with pixel values from -1 to 1.
Photos load(const Photos& collection, const torch::Tensor& indices);

/// Performs one update. The optimizer is plain SGD, and has all of the model's parameters.
void learn(Model& model, torch::optim::Optimizer& optimizer, const Photos& batch);

/// Returns the model's logits for `held_out`, which it does not train on: float [N, classes].
torch::Tensor validate(Model& model, const Photos& held_out);

/// Returns a histogram of the weights and biases of `vision`, with `bins` equal-width bins from
/// -0.125 to 0.125: [bins]. Values outside that range count towards the nearest bin.
torch::Tensor log_weights(const Model& model, int64_t bins);

}  // namespace lab
