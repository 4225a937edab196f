// Checks that a lab's files are complete before release. Builds and runs nothing.
#pragma once

#include <string>
#include <vector>

#include "harness/results/result.hpp"

namespace clinic {

/// Returns one message per missing or outdated item. `solution` is the lab's solutions/ directory.
std::vector<std::string> review_files(const LabSpec& lab, const std::filesystem::path& solution);

/// Returns one message for each figure or plot in lab.toml that `observation` lacks.
std::vector<std::string> review_observation(const LabSpec& lab, const Observation& observation);

}  // namespace clinic
