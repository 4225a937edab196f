// Lab 10: the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// You define this. Computes causal attention, in which each position attends to itself and all
/// earlier positions. The arguments and the result are float [batch, length, width], on one device,
/// and gradients must flow back through all three. The width is divided evenly among the heads. The
/// arguments may have any sizes and any strides.
torch::Tensor attend(const torch::Tensor& queries, const torch::Tensor& keys,
                     const torch::Tensor& values, int64_t heads);

}  // namespace lab
