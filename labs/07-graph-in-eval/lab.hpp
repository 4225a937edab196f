// Lab 07: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// A convolutional classifier with batch normalisation.
struct Network : torch::nn::Module {
  explicit Network(int64_t classes);

  /// Maps float [batch, 3, side, side] to logits [batch, classes].
  torch::Tensor forward(const torch::Tensor& images);

  torch::nn::Sequential layers;
};

/// The tensors are on the model's device. A batch may have any size and any strides.
struct Batch {
  torch::Tensor images;
  torch::Tensor labels;
};

struct Validation {
  double loss = 0;              ///< The mean over the samples.
  torch::Tensor probabilities;  ///< float [samples, classes], in the order of the batches.
};

class Trainer {
 public:
  virtual ~Trainer() = default;

  virtual void train_step(const Batch& batch) = 0;
  virtual void validation_step(const Batch& batch) = 0;
  /// Returns the results of the validation steps since the last call, which have no training step
  /// between them. Training then continues.
  virtual Validation end_validation() = 0;
};

/// You define this. The model and the optimizer outlive the trainer.
std::unique_ptr<Trainer> make_trainer(Network& model, torch::optim::Optimizer& optimizer);

}  // namespace lab
