// Lab 04: trains an image classifier for one epoch.
#include "lab.hpp"

namespace lab {
namespace {

// A step's fixed cost is shared by its samples. Fewer steps must each go further.
constexpr int64_t kBatchSize = 32;
constexpr double kLearningRate = 0.06;

class SgdTrainer : public Trainer {
 public:
  SgdTrainer(ResNet& model, Dataset data, torch::Device device)
      : model_(model),
        data_(std::move(data)),
        device_(device),
        optimizer_(model.parameters(), torch::optim::SGDOptions(kLearningRate).momentum(0.9)) {}

  void step(const torch::Tensor& indices, double progress) override {
    const auto [images, labels] = fetch(indices);
    optimizer_.param_groups()[0].options().set_lr(kLearningRate * (1 - progress));
    optimizer_.zero_grad();
    torch::nn::functional::cross_entropy(model_.forward(images), labels).backward();
    optimizer_.step();
  }

 private:
  std::pair<torch::Tensor, torch::Tensor> fetch(const torch::Tensor& indices) const {
    // One gather and one copy for the batch, of bytes, and the conversion on the device.
    return {data_.images.index_select(0, indices).to(device_).to(torch::kFloat32).div(255),
            data_.labels.index_select(0, indices).to(device_)};
  }

  ResNet& model_;
  Dataset data_;
  torch::Device device_;
  torch::optim::SGD optimizer_;
};

}  // namespace

int64_t batch_size() { return kBatchSize; }

std::unique_ptr<Trainer> make_trainer(ResNet& model, const Dataset& data, torch::Device device) {
  return std::make_unique<SgdTrainer>(model, data, device);
}

}  // namespace lab
