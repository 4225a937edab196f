// Recognition of data set splits from file and directory names.
#pragma once

#include <filesystem>

namespace clinic {

/// Returns whether `name` contains a word such as "train", "Training" or "seg_train", or is a file
/// such as "data_batch_1.bin".
bool is_training_split_name(const std::filesystem::path& name);

/// Returns whether `name` contains a word such as "test", "val" or "validation_set".
bool is_held_out_split_name(const std::filesystem::path& name);

}  // namespace clinic
