// Lab 05: trains a transformer to classify clips from the features of their frames.
#include "lab.hpp"

namespace lab {
namespace {

torch::Tensor encode_frames(VideoClassifier& model, const torch::Tensor& clips) {
  // Nothing trains the encoder, so no frame's activations need to be kept for a backward pass.
  const torch::NoGradGuard no_grad;
  std::vector<torch::Tensor> features;
  for (const torch::Tensor& frames : clips.unbind(1)) {
    features.push_back(model.encoder->forward(frames));
  }
  return torch::stack(features, 1);
}

}  // namespace

std::map<std::string, std::string> environment() {
  return {
      // Room for the kernels of one size, which all frames of a step share, and not for old ones.
      {"ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32"},
      {"LRU_CACHE_CAPACITY", "32"},
      // On a GPU: the same for cuDNN's plans, and blocks that grow in place of one for each size.
      {"TORCH_CUDNN_V8_API_LRU_CACHE_LIMIT", "32"},
      {"PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True"},
  };
}

void train_step(VideoClassifier& model, torch::optim::Optimizer& optimizer,
                const torch::Tensor& clips, const torch::Tensor& labels) {
  const torch::Tensor logits = model.head->forward(encode_frames(model, clips));
  const torch::Tensor loss = torch::nn::functional::cross_entropy(logits, labels);
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}

}  // namespace lab
