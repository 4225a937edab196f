// Lab 06: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include <map>
#include <string>

#include "harness/runtime/gpu_tools.hpp"
#include "harness/runtime/hooks.hpp"

namespace lab {

/// A residual network with no batch normalisation and no dropout.
struct Classifier : torch::nn::Module {
  /// Maps float [batch, 3, side, side] to logits [batch, classes].
  virtual torch::Tensor forward(const torch::Tensor& images) = 0;
};

/// The tensors are on the CPU, and in pinned memory if the model is on a GPU. A batch has 1 to 32
/// samples, and any strides.
struct Batch {
  torch::Tensor images;  ///< float [batch, 3, side, side]
  torch::Tensor labels;  ///< int64 [batch]
};

/// Milliseconds that the training steps spent on "copy", "forward", "backward", "update" and
/// "statistics". `./clinic run` shows them, and a check needs only "forward" and "backward".
using Profile = std::map<std::string, double>;

struct EpochReport {
  double train_loss = 0;  ///< The mean over the epoch's samples.
  double test_loss = 0;
  Profile profile;
};

/// In each epoch the lab calls train_step() for each training batch, test_step() for each test
/// batch, and then end_epoch().
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Performs one update, from the mean loss of the whole batch.
  virtual void train_step(const Batch& batch) = 0;
  virtual void test_step(const Batch& batch) = 0;
  virtual EpochReport end_epoch() = 0;
};

/// You define this. `model` is already on `device`. `model` and `optimizer` outlive the trainer.
std::unique_ptr<Trainer> make_trainer(Classifier& model, torch::optim::Optimizer& optimizer,
                                      torch::Device device);

}  // namespace lab
