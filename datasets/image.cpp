#include "datasets/image.hpp"

#include <algorithm>
#include <cmath>

namespace clinic {
namespace {

/// Resizes each row to `width` with a triangle filter, and transposes the result. Two calls resize
/// both dimensions and restore the orientation.
Image resize_rows_and_transpose(const Image& in, int width) {
  Image out{in.height, width, std::vector<uint8_t>(size_t{kChannels} * in.height * width)};
  const float scale = static_cast<float>(in.width) / static_cast<float>(width);
  const float radius = std::max(scale, 1.0F);
  for (int x = 0; x < width; ++x) {
    const float centre = (static_cast<float>(x) + 0.5F) * scale - 0.5F;
    const int first = std::max(0, static_cast<int>(std::ceil(centre - radius)));
    const int last = std::min(in.width - 1, static_cast<int>(std::floor(centre + radius)));
    std::vector<float> weights;
    float total = 0;
    for (int i = first; i <= last; ++i) {
      total += weights.emplace_back(1 - std::abs(static_cast<float>(i) - centre) / radius);
    }
    for (size_t y = 0; y < static_cast<size_t>(in.height); ++y) {
      for (size_t channel = 0; channel < kChannels; ++channel) {
        const uint8_t* source = &in.rgb[(y * in.width + first) * kChannels + channel];
        float sum = total / 2;  // So that the cast rounds to nearest.
        for (size_t i = 0; i < weights.size(); ++i) {
          sum += weights[i] * static_cast<float>(source[i * kChannels]);
        }
        out.rgb[(static_cast<size_t>(x) * in.height + y) * kChannels + channel] =
            static_cast<uint8_t>(sum / total);
      }
    }
  }
  return out;
}

}  // namespace

Image resize(const Image& image, int side) {
  if (image.width == side && image.height == side) return image;
  return resize_rows_and_transpose(resize_rows_and_transpose(image, side), side);
}

}  // namespace clinic
