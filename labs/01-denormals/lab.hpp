// Lab 01: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// Five convolutions encode an image as a vector, and five transposed convolutions decode it.
struct AutoEncoder : torch::nn::Module {
  explicit AutoEncoder(int64_t width);

  /// Maps float [batch, 1, 32, 32], with values from 0 to 1, to a tensor of the same shape.
  torch::Tensor forward(const torch::Tensor& images);

  torch::nn::Sequential encoder;
  torch::nn::Sequential decoder;
};

/// You define this. It is called once, before the first step.
std::unique_ptr<torch::optim::Optimizer> make_optimizer(AutoEncoder& model);

/// You define this. Performs one update of `model` on `images`, which are on the model's device.
/// The batch may have any size and any strides. `step` is zero-based.
void train_step(AutoEncoder& model, torch::optim::Optimizer& optimizer, const torch::Tensor& images,
                int64_t step);

}  // namespace lab
