// Builds the kit's trusted code with CMake.
#pragma once

#include <string>
#include <vector>

#include "harness/app/checkout.hpp"
#include "harness/report/progress.hpp"

namespace clinic {

/// Brings the CMake `targets` up to date; in a container image, only checks that they exist. Throws
/// Error if the build fails.
void build_targets(const Checkout& checkout, const std::vector<std::string>& targets,
                   ProgressIndicator& progress);

}  // namespace clinic
