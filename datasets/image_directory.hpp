// A reader for data sets with one directory of image files per class.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "datasets/image_set.hpp"

namespace clinic {

bool is_image(const std::filesystem::path& name);

/// The recursive image count of each directory. File names are not stored.
struct ImageTree {
  size_t image_count = 0;
  std::map<std::string, ImageTree> directories;

  void add(const std::filesystem::path& image_name);
};

/// Samples images from `source`, a directory or an archive whose structure is `tree`. A class's
/// label is its index in the sorted class names. Only the sampled images are decoded.
ImageSet read_image_directory(const std::filesystem::path& source, const ImageTree& tree,
                              const DataRequest& request);

/// Decodes every image in `source`, and returns an error message for each corrupt one.
std::vector<std::string> find_corrupt_images(const std::filesystem::path& source);

}  // namespace clinic
