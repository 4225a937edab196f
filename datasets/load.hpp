// Loads the images that --dataset names.
#pragma once

#include <string>
#include <vector>

#include "datasets/image_set.hpp"

namespace clinic {

constexpr const char* kGeneratedDataset = "generated";

/// Loads a sample of `dataset`: "generated", the name of a public data set, or a path to CIFAR-10
/// binary files, IDX files or one image directory per class, optionally in an archive. If there are
/// several splits, reads the training split.
ImageSet load_dataset(const std::string& dataset, const DataRequest& request);

struct Verification {
  std::vector<std::string> errors;
  Inventory inventory;  ///< Set only if `errors` is empty.
};

/// Reads the whole data set at `path`, rather than a sample, and returns the errors found.
Verification verify_dataset(const std::string& path);

}  // namespace clinic
