// Lab 00: four functions, written as a Python programmer might. The README takes them in turn.
#include "lab.hpp"

namespace lab {

// Task 1: reading a compiler error.
double brightness([[maybe_unused]] const torch::Tensor& images) {
  return 0;  // Replace the 0 with: images.mean().item()
}

// Task 2: references.
void append_peak(std::vector<double> values, const torch::Tensor& image) {
  values.push_back(image.max().item<double>());
}

std::vector<double> peaks(const torch::Tensor& images) {
  std::vector<double> values;
  for (const torch::Tensor& image : images.unbind()) {
    append_peak(values, image);
  }
  return values;
}

// Task 3: tensors that share storage.
torch::Tensor dim_top_half(const torch::Tensor& images) {
  torch::Tensor top = images.slice(/*dim=*/2, 0, 16);
  top.mul_(0.5);
  return top;
}

// Task 4: scope guards.
torch::Tensor imitation_loss(torch::nn::Conv2d& student, torch::nn::Conv2d& teacher,
                             const torch::Tensor& images) {
  torch::Tensor target;
  const torch::NoGradGuard no_grad;
  target = teacher->forward(images);
  return torch::mse_loss(student->forward(images), target);
}

}  // namespace lab
