// Lab 99: the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// You define this. Returns `images`, float [batch, 3, side, side], with the mean of each row of
/// pixels subtracted from that row. `images` may have any sizes and strides, and must not be
/// modified.
torch::Tensor centre_rows(const torch::Tensor& images);

}  // namespace lab
