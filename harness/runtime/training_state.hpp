// A model with its optimizer, as a list of tensors that can be saved and restored.
#pragma once

#include <torch/nn/module.h>
#include <torch/optim/optimizer.h>

#include "harness/runtime/evidence.hpp"

namespace clinic {

struct TrainingState {
  torch::nn::Module& model;
  torch::optim::Optimizer& optimizer;

  /// Returns the parameters, the buffers and two moments for each parameter: Adam's moving
  /// averages, or SGD's momentum. A moment that the optimizer does not keep is all zeros.
  Tensors tensors() const;

  /// Restores the state that was saved as `name` after `steps_taken` steps. Throws Error unless the
  /// optimizer is Adam, AdamW or SGD.
  void restore(const Evidence& evidence, const std::string& name, int64_t steps_taken) const;
};

/// Returns the parameters of `model`, followed by its buffers.
Tensors weights_of(const torch::nn::Module& model);

}  // namespace clinic
