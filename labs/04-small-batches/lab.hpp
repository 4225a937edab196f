// Lab 04: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/gpu_tools.hpp"
#include "harness/runtime/hooks.hpp"

namespace lab {

/// A residual network with batch normalisation: a narrow one on a CPU, and ResNet-18 on a GPU.
struct ResNet : torch::nn::Module {
  explicit ResNet(int64_t classes, int64_t width = 8, bool resnet18 = false);

  /// Maps float [batch, 3, 32, 32], with values from 0 to 1, to logits [batch, classes].
  torch::Tensor forward(const torch::Tensor& images);

  torch::nn::Sequential layers;
};

/// The whole training set, on the CPU.
struct Dataset {
  torch::Tensor images;  ///< uint8 [samples, 3, 32, 32]
  torch::Tensor labels;  ///< int64 [samples]
};

class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Takes one step of SGD with momentum on the samples at `indices`, an int64 vector on the CPU.
  /// `indices` may be shorter than batch_size(), down to one sample.
  /// `progress` is the completed fraction of the epoch, from 0 up to 1.
  virtual void step(const torch::Tensor& indices, double progress) = 0;
};

/// You define this. The lab shuffles the samples and splits them into batches of this size.
int64_t batch_size();

/// You may define this, to use a different batch size on a GPU.
int64_t gpu_batch_size();

/// You define this. `model` is already on `device`, and outlives the trainer. On a GPU the lab
/// first runs a few untimed warm-up steps on a separate model, so it calls this function twice.
std::unique_ptr<Trainer> make_trainer(ResNet& model, const Dataset& data, torch::Device device);

}  // namespace lab
