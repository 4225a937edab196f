// Fault injection: corrupts a cache directory between two runs.
#pragma once

#include <filesystem>

#include "harness/contract/lab_spec.hpp"

namespace clinic {

/// Changes the middle byte of the largest file in `cache`, of all files but the largest, or of all
/// files, as `fault` selects. Sizes and modification times are preserved. Files of up to 16 KiB are
/// skipped, because a corrupt stamp or checksum file would reveal the fault without validation of
/// the data. Does nothing for other faults.
void corrupt_cache(const std::filesystem::path& cache, Fault fault);

}  // namespace clinic
