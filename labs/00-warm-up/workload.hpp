// Lab 00: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

torch::Tensor make_images(const Setup& setup);

struct Layers {
  explicit Layers(const Setup& setup) {
    setup.seed_torch();
    student = torch::nn::Conv2d(kChannels, 2, 3);
    teacher = torch::nn::Conv2d(kChannels, 2, 3);
  }

  torch::nn::Conv2d student = nullptr;
  torch::nn::Conv2d teacher = nullptr;
};

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
