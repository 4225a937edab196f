// Lab 01: trains an autoencoder to reproduce its input.
#include "lab.hpp"

namespace lab {

std::unique_ptr<torch::optim::Optimizer> make_optimizer(AutoEncoder& model) {
  const auto options = torch::optim::AdamOptions(0.002).weight_decay(1e-4);
  return std::make_unique<torch::optim::Adam>(model.parameters(), options);
}

void train_step(AutoEncoder& model, torch::optim::Optimizer& optimizer, const torch::Tensor& images,
                [[maybe_unused]] int64_t step) {
  const torch::Tensor output = model.forward(images);
  const torch::Tensor loss = 0.5 * (output - images).pow(2).sum() / images.size(0);
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}

}  // namespace lab
