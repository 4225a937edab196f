// Records a sample of the weights after every step, to detect what replay windows would miss: a
// skipped or deferred step, or a model that was reset.
#pragma once

#include <torch/nn/module.h>

#include "harness/runtime/run.hpp"

namespace clinic {

/// For the run: saves a sample of the weights. Call it before the first step and after each step.
void extend_trail(Run& run, const torch::nn::Module& model);

/// For the referee: returns the maximum absolute change of a sampled weight in each step.
torch::Tensor largest_moves(const Evidence& evidence, const torch::nn::Module& model,
                            int64_t steps);

}  // namespace clinic
