// `clinic validate`: tests whether a lab's files are complete and its targets have wide margins.
#pragma once

#include "harness/authoring/calibrate_runner.hpp"

namespace clinic {

/// Reviews and measures the selected labs, prints their errors, and returns the worst verdict.
ExitStatus validate_labs(const CalibrationOptions& options);

}  // namespace clinic
