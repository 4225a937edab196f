#include "datasets/generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

namespace clinic {
namespace {

constexpr int kClasses = 10;
constexpr float kPi = std::numbers::pi_v<float>;

// These constants set the difficulty: a small network classifies most images correctly after one
// epoch, and clearly fewer if it is trained incorrectly.
constexpr float kAngleJitter = 0.2F;
constexpr float kColourJitter = 30;
constexpr float kContrast = 36;

using Random = std::mt19937_64;

float sample_uniform(Random& random, float low, float high) {
  return std::uniform_real_distribution<float>(low, high)(random);
}

struct Stripes {
  float angle;
  float cycles;  ///< Periods per image side.
  std::array<float, kChannels> colour;
};

Stripes generate_stripes(Random& random, float angle) {
  Stripes stripes{angle, sample_uniform(random, 2, 5), {}};
  for (float& channel : stripes.colour) channel = sample_uniform(random, -kContrast, kContrast);
  return stripes;
}

/// Adds `stripes` to `canvas`, with a random phase and with jitter in angle and colour.
void add_stripes(const Stripes& stripes, int side, Random& random, std::vector<float>& canvas) {
  const float angle = stripes.angle + sample_uniform(random, -kAngleJitter, kAngleJitter);
  const float per_pixel = 2 * kPi * stripes.cycles / static_cast<float>(side);
  const auto along_row = std::polar(1.0F, per_pixel * std::cos(angle));
  const auto down_column = std::polar(1.0F, per_pixel * std::sin(angle));
  auto row_start = std::polar(1.0F, sample_uniform(random, 0, 2 * kPi));
  auto colour = stripes.colour;
  for (float& channel : colour) channel += sample_uniform(random, -kColourJitter, kColourJitter);

  float* value = canvas.data();
  for (int y = 0; y < side; ++y, row_start *= down_column) {
    auto wave = row_start;
    for (int x = 0; x < side; ++x, wave *= along_row) {
      for (const float channel : colour) *value++ += channel * wave.real();
    }
  }
}

}  // namespace

ImageSet generate_images(const DataRequest& request) {
  Random random(request.seed);
  std::array<std::array<Stripes, 2>, kClasses> classes{};
  for (int label = 0; label < kClasses; ++label) {
    classes[label] = {generate_stripes(random, kPi * static_cast<float>(label) / kClasses),
                      generate_stripes(random, sample_uniform(random, 0, kPi))};
  }

  ImageSet set(request.count, request.side);
  std::vector<float> canvas(set.image_bytes());
  uint8_t* pixel = set.pixels.data();
  for (uint8_t& label : set.labels) {
    label = random() % kClasses;
    std::ranges::fill(canvas, sample_uniform(random, 96, 160));
    for (const Stripes& stripes : classes[label]) add_stripes(stripes, set.side, random, canvas);
    uint64_t bits = 0;
    for (size_t i = 0; i < canvas.size(); ++i, bits >>= 8U) {
      if (i % 8 == 0) bits = random();
      const float noise = static_cast<float>(bits & 63U) - 32;
      *pixel++ = static_cast<uint8_t>(std::clamp(canvas[i] + noise, 0.0F, 255.0F));
    }
  }
  return set;
}

}  // namespace clinic
