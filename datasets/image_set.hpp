// Labelled images of one size: the common output of all data set readers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "datasets/image.hpp"

namespace clinic {

constexpr size_t kMaxClasses = 256;

/// A summary of a whole data set, from which a lab takes a sample.
struct Inventory {
  size_t class_count = 0;
  size_t image_count = 0;
  /// The relative path of the directory that contains the classes.
  std::string split;
  size_t unused_image_count = 0;         ///< Images in other splits, or in no class.
  size_t other_file_count = 0;           ///< Files that are not images.
  size_t link_count = 0;                 ///< Links in an archive, which are not followed.
  std::vector<std::string> class_names;  ///< Only for directories of images.
};

/// Returns text such as "2 classes, 12 images (cat, dog); skipped 1 file that is not an image".
std::string format_inventory(const Inventory& inventory);

struct ImageSet {
  int side = 0;
  std::vector<uint8_t> pixels;  ///< [image][row][column][channel]
  std::vector<uint8_t> labels;
  Inventory inventory;  ///< Describes the source. Empty for generated images.

  ImageSet() = default;
  ImageSet(size_t count, int image_side);

  size_t size() const { return labels.size(); }
  size_t image_bytes() const { return size_t{kChannels} * side * side; }
  /// Returns the highest label plus one.
  int classes() const;

  Image image(size_t index) const;
  /// Resizes `source` to `side`, and stores it with `label` at `index`.
  void set_image(size_t index, const Image& source, uint8_t label);

  bool operator==(const ImageSet& other) const {
    return side == other.side && pixels == other.pixels && labels == other.labels;
  }
};

/// The sample size, image side length and random seed with which a lab loads a data set.
struct DataRequest {
  size_t count = 0;
  int side = 0;
  uint64_t seed = 0;
};

/// Maps the index of an image in the source to its index in the ImageSet.
struct SampleIndex {
  size_t source_index;
  size_t output_index;
};

/// Throws Error, naming `source`, if `available` is less than `request.count`.
void require_image_count(const DataRequest& request, size_t available, const std::string& source);

/// Samples `request.count` of `available` indices without replacement, seeded by `request.seed`.
/// The result is sorted by `source_index`, so that a reader needs one pass and stores only the
/// sample. Throws Error if `source` has too few images.
std::vector<SampleIndex> sample_indices(const DataRequest& request, size_t available,
                                        const std::string& source);

}  // namespace clinic
