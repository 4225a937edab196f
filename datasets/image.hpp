// An RGB image in memory.
#pragma once

#include <cstdint>
#include <vector>

namespace clinic {

constexpr int kChannels = 3;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;  ///< Row-major, three bytes per pixel.
};

/// Resizes `image` to `side` by `side` pixels with an antialiased bilinear filter.
Image resize(const Image& image, int side);

}  // namespace clinic
