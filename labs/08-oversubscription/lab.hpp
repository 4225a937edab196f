// Lab 08: the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// The CPU resources that a program detects in its container.
struct Container {
  /// The value of std::thread::hardware_concurrency() in the container.
  int64_t host_cores = 0;
  /// The container's CPU limit in cores, as in /sys/fs/cgroup/cpu.max: 1 or more.
  double cpu_limit = 0;
};

/// The tensors are on the CPU. A batch may have any size and any strides. `side` is always 32, the
/// model's input size.
struct Batch {
  torch::Tensor images;  ///< uint8 [batch, 3, side, side]
  torch::Tensor labels;  ///< int64 [batch]
};

class Trainer {
 public:
  virtual ~Trainer() = default;

  virtual void step(const Batch& batch) = 0;
};

/// You define this. `model` takes floats on `device`. `model` and `optimizer` outlive the trainer.
std::unique_ptr<Trainer> make_trainer(const torch::nn::Sequential& model,
                                      torch::optim::Optimizer& optimizer, torch::Device device,
                                      const Container& container);

}  // namespace lab
