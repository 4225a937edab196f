// `clinic calibrate`: tests whether every target separates starter from solution on this machine.
#pragma once

#include "harness/authoring/calibrate_runner.hpp"

namespace clinic {

struct CalibrateOptions {
  CalibrationOptions calibration;
  bool save_records = false;  ///< Writes the samples to calibration.json.
};

/// Measures the selected labs of the course, prints the results, and returns the worst verdict.
ExitStatus calibrate_labs(const CalibrateOptions& options);

}  // namespace clinic
