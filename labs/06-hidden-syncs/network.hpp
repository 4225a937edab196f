// Lab 06: the model, which also times its own passes, for comparison with the exercise's profile.
#pragma once

#include "lab.hpp"

namespace lab {

class Network : public Classifier {
 public:
  Network(int64_t width, int64_t classes, torch::Device device);

  torch::Tensor forward(const torch::Tensor& images) override;

  /// Returns the device time of "forward" and "backward" in training mode since the last call.
  Profile take_profile();

 private:
  struct Pass {
    const char* phase;
    Timestamp start;
    Timestamp end;
  };

  torch::Device device_;
  torch::nn::Conv2d stem_;
  std::vector<torch::nn::Conv2d> blocks_;
  torch::nn::Linear output_;
  std::optional<Timestamp> backward_start_;
  std::vector<Pass> passes_;
};

}  // namespace lab
