#include "datasets/idx.hpp"

#include <fmt/ranges.h>

#include <array>
#include <bitset>
#include <regex>

#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/gzip_reader.hpp"

namespace clinic {
namespace {

constexpr uint8_t kUnsignedBytes = 0x08;
constexpr size_t kMaxSide = 4096;
constexpr const char* kImageSetFile = "images-idx4-ubyte";

const std::regex& get_images_pattern() {
  static const std::regex pattern("images([-.])idx[34]", std::regex::icase);
  return pattern;
}

fs::path get_default_labels_path(const fs::path& images) {
  return images.parent_path() /
         std::regex_replace(images.filename().string(), get_images_pattern(), "labels$1idx1");
}

fs::path find_labels_file(const fs::path& images) {
  fs::path default_path = get_default_labels_path(images);
  if (fs::exists(default_path) || !fs::exists(images)) return default_path;
  for (const fs::path& file : list_directory(fs::absolute(images).parent_path())) {
    if (is_label_file_for(fs::absolute(images), file)) return file;
  }
  return default_path;
}

/// The header is two zero bytes, the element type, the rank, and big-endian 32-bit sizes.
std::vector<size_t> read_shape(GzipReader& reader, const fs::path& file) {
  std::array<uint8_t, 4> word{};
  reader.read(word);
  if (word[0] != 0 || word[1] != 0 || word[2] != kUnsignedBytes) {
    throw Error("{} is not an IDX file of bytes", file.string());
  }
  std::vector<size_t> shape(word[3]);
  for (size_t& size : shape) {
    reader.read(word);
    for (const uint8_t byte : word) size = size << 8U | byte;
  }
  return shape;
}

void write_array(const fs::path& file, const std::vector<size_t>& shape,
                 const std::vector<uint8_t>& bytes) {
  std::string header = {0, 0, kUnsignedBytes, static_cast<char>(shape.size())};
  for (const size_t size : shape) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) header += static_cast<char>(size >> shift);
  }
  write_file(file, header);
  append_file(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// Reads an image file and its label file in lockstep.
class IdxPair {
 public:
  explicit IdxPair(const fs::path& file) : images_(file), labels_(find_labels_file(file)) {
    const auto shape = read_shape(images_, file);
    const bool grey_or_rgb = shape.size() == 3 || (shape.size() == 4 && shape[3] == kChannels);
    if (!grey_or_rgb || std::min(shape[1], shape[2]) == 0 ||
        std::max(shape[1], shape[2]) > kMaxSide) {
      throw Error("{} has shape [{}], not that of grey or RGB images of up to {} pixels a side",
                  file.string(), fmt::join(shape, ", "), kMaxSide);
    }
    count = shape[0];
    image = {static_cast<int>(shape[2]), static_cast<int>(shape[1]),
             std::vector<uint8_t>(shape[1] * shape[2] * kChannels)};
    raw_pixels_.resize(shape[1] * shape[2] * (shape.size() == 3 ? 1 : kChannels));
    if (read_shape(labels_, find_labels_file(file)) != std::vector{count}) {
      throw Error("{} does not contain one label for each of {} images",
                  find_labels_file(file).string(), count);
    }
  }

  /// Seeks forward to image `index`, and reads it into `image` and `label`.
  void read(size_t index) {
    skip_to(index);
    read_label();
    images_.read(raw_pixels_);
    if (raw_pixels_.size() == image.rgb.size()) {
      image.rgb = raw_pixels_;
    } else {
      for (size_t i = 0; i < image.rgb.size(); ++i) image.rgb[i] = raw_pixels_[i / kChannels];
    }
    ++position_;
  }

  void finish() {
    skip_to(count);
    images_.finish();
    labels_.finish();
  }

  size_t count = 0;
  Image image;
  uint8_t label = 0;
  std::bitset<kMaxClasses> seen_labels;

 private:
  void skip_to(size_t index) {
    images_.skip((index - position_) * raw_pixels_.size());
    for (; position_ < index; ++position_) read_label();
  }

  void read_label() {
    labels_.read({&label, 1});
    seen_labels.set(label);
  }

  GzipReader images_;
  GzipReader labels_;
  std::vector<uint8_t> raw_pixels_;
  size_t position_ = 0;
};

}  // namespace

bool is_idx_images(const fs::path& file) {
  return std::regex_search(file.filename().string(), get_images_pattern());
}

bool is_label_file_for(const fs::path& images, const fs::path& file) {
  const auto normalise_name = [](const fs::path& name) {
    return replace_all(to_lower_case(name), ".gz", "");
  };
  return is_idx_images(images) &&
         normalise_name(file) == normalise_name(get_default_labels_path(images));
}

ImageSet read_idx(const fs::path& images, const DataRequest& request) {
  IdxPair files(images);
  ImageSet set(request.count, request.side);
  for (const SampleIndex& sample : sample_indices(request, files.count, images.string())) {
    files.read(sample.source_index);
    set.set_image(sample.output_index, files.image, files.label);
  }
  files.finish();
  set.inventory = {files.seen_labels.count(), files.count};
  return set;
}

void write_image_set(const ImageSet& set, const fs::path& directory) {
  fs::create_directories(directory);
  const auto side = static_cast<size_t>(set.side);
  write_array(directory / kImageSetFile, {set.size(), side, side, kChannels}, set.pixels);
  write_array(get_default_labels_path(directory / kImageSetFile), {set.size()}, set.labels);
}

ImageSet read_image_set(const fs::path& directory) {
  const fs::path file = directory / kImageSetFile;
  IdxPair files(file);
  if (files.count * files.image.rgb.size() > fs::file_size(file)) {
    throw Error("{} is truncated", file.string());
  }
  ImageSet set(files.count, files.image.width);
  for (size_t index = 0; index < set.size(); ++index) {
    files.read(index);
    set.set_image(index, files.image, files.label);
  }
  files.finish();
  return set;
}

}  // namespace clinic
