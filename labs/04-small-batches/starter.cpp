// Lab 04: trains an image classifier for one epoch.
#include "lab.hpp"

namespace lab {
namespace {

constexpr int64_t kBatchSize = 2;
constexpr double kLearningRate = 0.003;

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
    std::vector<torch::Tensor> images;
    std::vector<torch::Tensor> labels;
    for (int64_t i = 0; i < indices.size(0); ++i) {
      const auto index = indices[i].item<int64_t>();
      images.push_back(data_.images[index].to(torch::kFloat32).div(255).to(device_));
      labels.push_back(data_.labels[index].to(device_));
    }
    return {torch::stack(images), torch::stack(labels)};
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
