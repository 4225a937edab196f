// A fixture that writes small data sets in each format to a temporary directory.
#pragma once

#include <gmock/gmock.h>
#include <png.h>
#include <zlib.h>

#include "datasets/image.hpp"
#include "datasets/load.hpp"
#include "platform/files.hpp"

namespace clinic {

inline Image make_solid_image(int width, int height, uint8_t value) {
  return {width, height, std::vector<uint8_t>(size_t{kChannels} * width * height, value)};
}

class Datasets : public testing::Test {
 protected:
  fs::path write_test_file(const std::string& name, const std::string& content) const {
    fs::path file = directory_.path() / name;
    fs::create_directories(file.parent_path());
    write_file(file, content);
    return file;
  }

  fs::path write_gzipped_file(const std::string& name, const std::string& content) const {
    fs::path file = directory_.path() / name;
    gzFile out = gzopen(file.c_str(), "wb");
    gzwrite(out, content.data(), content.size());
    gzclose(out);
    return file;
  }

  void write_grey_png(const std::string& name, uint8_t value) const {
    png_image png{.version = PNG_IMAGE_VERSION, .width = 3, .height = 5, .format = PNG_FORMAT_GRAY};
    const std::vector<uint8_t> pixels(15, value);
    png_image_write_to_file(&png, write_test_file(name, "").c_str(), 0, pixels.data(), 0, nullptr);
  }

  ImageSet load(size_t count, int side = 32) const {
    return load_dataset(directory_.path(), {count, side, 1});
  }

  /// Returns three 2 by 2 greyscale images. Every pixel of the image with label n is 50 * n.
  static std::string make_idx_images() {
    return std::string("\0\0\x08\x03\0\0\0\x03\0\0\0\x02\0\0\0\x02", 16) + std::string(4, 0) +
           std::string(4, 50) + std::string(4, 100);
  }
  static std::string make_idx_labels() { return {"\0\0\x08\x01\0\0\0\x03\0\x01\x02", 11}; }

  static std::string make_cifar_record(char label) {
    return label + std::string(1024, label) + std::string(1024, 20) + std::string(1024, 30);
  }

  TemporaryDirectory directory_;
};

}  // namespace clinic
