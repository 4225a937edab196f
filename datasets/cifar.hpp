// A reader for the binary version of CIFAR-10.
#pragma once

#include <filesystem>
#include <vector>

#include "datasets/image_set.hpp"

namespace clinic {

bool is_cifar_batch(const std::filesystem::path& name);
/// Returns whether `name` is a batch file of the pickled Python version.
bool is_cifar_pickle(const std::filesystem::path& name);

/// Samples `request.count` images from the concatenation of `batches`, such as data_batch_1.bin.
ImageSet read_cifar(const std::vector<std::filesystem::path>& batches, const DataRequest& request);

}  // namespace clinic
