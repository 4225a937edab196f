#include "network.hpp"

namespace lab {
namespace {

namespace nn = torch::nn;

constexpr int kBlockCount = 10;

nn::Conv2d make_conv(int64_t in_channels, int64_t out_channels) {
  return nn::Conv2d(nn::Conv2dOptions(in_channels, out_channels, 3).padding(1));
}

}  // namespace

Network::Network(int64_t width, int64_t classes, torch::Device device)
    : device_(device),
      stem_(register_module("stem", make_conv(3, width))),
      output_(register_module("output", nn::Linear(width, classes))) {
  for (int i = 0; i < kBlockCount; ++i) {
    blocks_.push_back(register_module("block" + std::to_string(i), make_conv(width, width)));
  }
  to(device);
  // The stem's gradient is the last that a backward pass computes.
  stem_->weight.register_hook([this](const torch::Tensor& /*gradient*/) {
    if (backward_start_) passes_.push_back({"backward", *backward_start_, Timestamp(device_)});
    backward_start_.reset();
  });
}

torch::Tensor Network::forward(const torch::Tensor& images) {
  const Timestamp start(device_);
  torch::Tensor x = stem_(images);
  // With ReLU, rounding could flip a unit and make two correct runs diverge.
  for (nn::Conv2d& block : blocks_) x = x + torch::gelu(block(x));
  torch::Tensor logits = output_(x.mean({2, 3}));
  if (is_training() && logits.requires_grad()) {
    passes_.push_back({"forward", start, Timestamp(device_)});
    logits.register_hook([this](const torch::Tensor& /*gradient*/) {
      if (!backward_start_) backward_start_.emplace(device_);
    });
  }
  return logits;
}

Profile Network::take_profile() {
  Profile profile;
  for (const Pass& pass : std::exchange(passes_, {})) {
    profile[pass.phase] += pass.end.ms_since(pass.start);
  }
  return profile;
}

}  // namespace lab
