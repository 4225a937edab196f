// Lab 50: what your exercise is given, and what it must define.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// You define this: `images`, float [batch, 3, side, side], with the mean of each row of pixels
/// taken from that row.
torch::Tensor centre_rows(const torch::Tensor& images);

}  // namespace lab
