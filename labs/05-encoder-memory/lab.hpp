// Lab 05: the provided model, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

constexpr int64_t kFrames = 15;

/// A transformer with a class token, over the features of a clip's frames.
struct Head : torch::nn::Module {
  explicit Head(int64_t classes);

  /// Maps float [batch, kFrames, features] to logits [batch, classes].
  torch::Tensor forward(const torch::Tensor& features);

  torch::nn::Linear projection;
  torch::Tensor class_token;
  torch::Tensor positions;
  torch::nn::TransformerEncoderLayer transformer;
  torch::nn::Linear classifier;
};

struct VideoClassifier : torch::nn::Module {
  explicit VideoClassifier(int64_t classes);

  /// A convolutional network that maps float [batch, 3, side, side] to [batch, features]. It
  /// simulates a pretrained encoder: it is in eval mode, and the optimizer does not have its
  /// parameters.
  torch::nn::Sequential encoder;
  std::shared_ptr<Head> head;
};

/// You define this. Performs one update on `clips`, float [batch, kFrames, 3, side, side], where
/// `side` differs from step to step. `labels` is int64 [batch]. Both are on the model's device, and
/// may have any batch size and any strides.
void train_step(VideoClassifier& model, torch::optim::Optimizer& optimizer,
                const torch::Tensor& clips, const torch::Tensor& labels);

}  // namespace lab
