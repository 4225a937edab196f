// The IDX format of MNIST and Fashion-MNIST: one file of images and one of labels.
#pragma once

#include <filesystem>

#include "datasets/image_set.hpp"

namespace clinic {

/// Samples greyscale or RGB images from the optionally gzipped file `images`. The label file is in
/// the same directory, with "labels-idx1" instead of "images-idx3" in its name, in any case.
ImageSet read_idx(const std::filesystem::path& images, const DataRequest& request);

/// Returns whether the name of `file` is that of an IDX image file.
bool is_idx_images(const std::filesystem::path& file);
bool is_label_file_for(const std::filesystem::path& images, const std::filesystem::path& file);

/// Serialisation of an ImageSet as a directory of two IDX files.
void write_image_set(const ImageSet& set, const std::filesystem::path& directory);
ImageSet read_image_set(const std::filesystem::path& directory);

}  // namespace clinic
