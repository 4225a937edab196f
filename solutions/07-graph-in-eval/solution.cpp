// Lab 07: trains a classifier, and validates it after each epoch.
#include "lab.hpp"

namespace lab {
namespace {

namespace F = torch::nn::functional;

class EpochTrainer : public Trainer {
 public:
  EpochTrainer(Network& model, torch::optim::Optimizer& optimizer)
      : model_(model), optimizer_(optimizer) {}

  void train_step(const Batch& batch) override {
    model_.train();
    optimizer_.zero_grad();
    F::cross_entropy(model_.forward(batch.images), batch.labels).backward();
    optimizer_.step();
  }

  void validation_step(const Batch& batch) override {
    // eval() only changes what layers compute. This stops autograd from recording them.
    const torch::NoGradGuard no_grad;
    model_.eval();
    const torch::Tensor logits = model_.forward(batch.images);
    total_loss_ = total_loss_ + F::cross_entropy(logits, batch.labels) * logits.size(0);
    probabilities_.push_back(logits.softmax(1));
  }

  Validation end_validation() override {
    const torch::Tensor probabilities = torch::cat(probabilities_);
    const auto loss = (total_loss_ / probabilities.size(0)).item<double>();
    total_loss_ = torch::zeros({});
    probabilities_.clear();
    return {loss, probabilities};
  }

 private:
  Network& model_;
  torch::optim::Optimizer& optimizer_;
  torch::Tensor total_loss_ = torch::zeros({});
  std::vector<torch::Tensor> probabilities_;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(Network& model, torch::optim::Optimizer& optimizer) {
  return std::make_unique<EpochTrainer>(model, optimizer);
}

}  // namespace lab
