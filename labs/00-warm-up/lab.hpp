// Lab 00: the interface that your exercise must implement. `images` is always float [count, 3, 32,
// 32].
#pragma once

#include <torch/torch.h>

#include <vector>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// Returns the mean of all elements.
double brightness(const torch::Tensor& images);

/// Returns the maximum element of each image, in order.
std::vector<double> peaks(const torch::Tensor& images);

/// Returns the first 16 rows of each image, at half their brightness. Must not modify `images`.
torch::Tensor dim_top_half(const torch::Tensor& images);

/// Returns the mean squared error between the outputs of the two layers. Its backward() computes
/// gradients for `student`, and none for `teacher`.
torch::Tensor imitation_loss(torch::nn::Conv2d& student, torch::nn::Conv2d& teacher,
                             const torch::Tensor& images);

}  // namespace lab
