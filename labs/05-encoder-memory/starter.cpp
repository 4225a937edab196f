// Lab 05: trains a transformer to classify clips from the features of their frames.
#include "lab.hpp"

namespace lab {
namespace {

torch::Tensor encode_frames(VideoClassifier& model, const torch::Tensor& clips) {
  std::vector<torch::Tensor> features;
  for (const torch::Tensor& frames : clips.unbind(1)) {
    features.push_back(model.encoder->forward(frames));
  }
  return torch::stack(features, 1);
}

}  // namespace

void train_step(VideoClassifier& model, torch::optim::Optimizer& optimizer,
                const torch::Tensor& clips, const torch::Tensor& labels) {
  const torch::Tensor logits = model.head->forward(encode_frames(model, clips));
  const torch::Tensor loss = torch::nn::functional::cross_entropy(logits, labels);
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}

}  // namespace lab
