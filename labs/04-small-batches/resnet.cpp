// Lab 04: the model.
#include "lab.hpp"

namespace lab {
namespace {

namespace nn = torch::nn;

nn::Sequential make_conv_batch_norm(int64_t in_channels, int64_t out_channels, int64_t kernel,
                                    int64_t stride) {
  const auto conv = nn::Conv2dOptions(in_channels, out_channels, kernel)
                        .stride(stride)
                        .padding(kernel / 2)
                        .bias(false);
  return nn::Sequential(nn::Conv2d(conv), nn::BatchNorm2d(out_channels));
}

struct ResidualBlock : nn::Module {
  ResidualBlock(int64_t in_channels, int64_t out_channels, int64_t stride)
      : first(register_module("first", make_conv_batch_norm(in_channels, out_channels, 3, stride))),
        second(register_module("second", make_conv_batch_norm(out_channels, out_channels, 3, 1))) {
    if (stride != 1)
      shortcut =
          register_module("shortcut", make_conv_batch_norm(in_channels, out_channels, 1, stride));
  }

  torch::Tensor forward(const torch::Tensor& x) {
    const torch::Tensor residual = second->forward(first->forward(x).relu());
    return (residual + (shortcut ? shortcut->forward(x) : x)).relu();
  }

  nn::Sequential first;
  nn::Sequential second;
  nn::Sequential shortcut = nullptr;
};

}  // namespace

// This ResNet-18 is the variant for 32-pixel images: its stem is a 3x3 convolution with stride 1.
ResNet::ResNet(int64_t classes, int64_t width, bool resnet18)
    : layers(make_conv_batch_norm(3, width, 3, resnet18 ? 1 : 2)) {
  layers->push_back(nn::ReLU());
  for (int stage = 0; stage < (resnet18 ? 4 : 3); ++stage) {
    const int64_t stride = stage == 0 ? 1 : 2;
    layers->push_back(ResidualBlock(width, width * stride, stride));
    width *= stride;
    if (resnet18) layers->push_back(ResidualBlock(width, width, 1));
  }
  layers->extend(
      *nn::Sequential(nn::AdaptiveAvgPool2d(1), nn::Flatten(), nn::Linear(width, classes)));
  register_module("layers", layers);
}

torch::Tensor ResNet::forward(const torch::Tensor& images) { return layers->forward(images); }

}  // namespace lab
