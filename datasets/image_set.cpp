#include "datasets/image_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <ranges>
#include <set>

#include "platform/error.hpp"

namespace clinic {

std::string format_inventory(const Inventory& inventory) {
  const auto format_count = [](size_t count, const char* singular, const char* plural) {
    return fmt::format("{} {}", count, count == 1 ? singular : plural);
  };
  std::string text = format_count(inventory.class_count, "class", "classes") + ", " +
                     format_count(inventory.image_count, "image", "images");
  constexpr size_t kMaxShownNames = 5;
  if (const auto& names = inventory.class_names; !names.empty())
    text += fmt::format(" ({}{})", fmt::join(names | std::views::take(kMaxShownNames), ", "),
                        names.size() > kMaxShownNames ? ", ..." : "");
  if (inventory.link_count > 0)
    text += "; skipped " + format_count(inventory.link_count, "link", "links");
  if (inventory.unused_image_count > 0) {
    text += fmt::format("; skipped {} outside the classes{}",
                        format_count(inventory.unused_image_count, "image", "images"),
                        inventory.split.empty() ? "" : " in " + inventory.split);
  }
  if (inventory.other_file_count > 0)
    text += "; skipped " + format_count(inventory.other_file_count, "file that is not an image",
                                        "files that are not images");
  return text;
}

ImageSet::ImageSet(size_t count, int image_side)
    : side(image_side), pixels(count * image_bytes()), labels(count) {}

int ImageSet::classes() const { return labels.empty() ? 0 : std::ranges::max(labels) + 1; }

Image ImageSet::image(size_t index) const {
  const auto bytes = std::span(pixels).subspan(index * image_bytes(), image_bytes());
  return {side, side, {bytes.begin(), bytes.end()}};
}

void ImageSet::set_image(size_t index, const Image& source, uint8_t label) {
  labels.at(index) = label;
  std::ranges::copy(resize(source, side).rgb, &pixels[index * image_bytes()]);
}

void require_image_count(const DataRequest& request, size_t available, const std::string& source) {
  if (available < request.count) {
    throw Error("{} has {} images, and this lab needs {}", source, available, request.count);
  }
}

std::vector<SampleIndex> sample_indices(const DataRequest& request, size_t available,
                                        const std::string& source) {
  require_image_count(request, available, source);
  // Floyd's algorithm: its cost does not depend on the image count that a file's header declares.
  std::mt19937_64 random(request.seed);
  std::set<size_t> indices;
  for (size_t limit = available - request.count; limit < available; ++limit) {
    if (!indices.insert(random() % (limit + 1)).second) indices.insert(limit);
  }
  std::vector<size_t> output_indices(request.count);
  std::iota(output_indices.begin(), output_indices.end(), 0);
  std::ranges::shuffle(output_indices, random);

  std::vector<SampleIndex> samples;
  samples.reserve(request.count);
  for (const size_t index : indices) samples.push_back({index, output_indices[samples.size()]});
  return samples;
}

}  // namespace clinic
