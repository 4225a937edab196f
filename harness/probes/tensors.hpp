// Tensor list types that the probes and the runtime share.
#pragma once

#include <torch/types.h>

#include <functional>
#include <vector>

namespace clinic {

using Tensors = std::vector<torch::Tensor>;

/// Produces tensors on demand, so that they cost nothing in a run that does not need them.
using TensorSource = std::function<Tensors()>;

}  // namespace clinic
