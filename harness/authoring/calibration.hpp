// Determines whether a lab's targets separate its starter from its solution on this machine.
#pragma once

#include <vector>

#include "harness/course/calibration_file.hpp"
#include "harness/report/text.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// The starter's and the solution's results for one check, across all rounds.
struct CheckSeparation {
  CheckSpec spec;
  std::vector<CheckResult> starter;
  std::vector<CheckResult> solution;

  /// Returns kPass if, in every round, the solution passed and the starter passed a gate or missed
  /// a target. Returns kFail if either had the opposite outcome in any round.
  Status get_status() const;
};

struct Calibration {
  LabSpec lab;
  std::vector<CheckSeparation> checks;
  /// The samples on each device that has a provisional target.
  CalibrationRecords records;
  std::set<std::string> unverified_steps;  ///< Collected from the solution's results.

  /// Adds `result`, one round of the starter or the solution.
  void add_result(const LabResult& result);
  Status get_verdict() const;
};

/// Appends to `record` the sample of each check on its device in `result`, which is one round of
/// the starter or of the solution.
void add_samples(CalibrationRecord& record, const LabResult& result);

/// Returns one message for each target whose bound is within 1.4x of the starter or the solution.
std::vector<std::string> find_narrow_margins(const Calibration& calibration);

/// Returns one message if a graded lab has no gate on the trial "contract", and one for each run of
/// the solution with a step that no referee verified.
std::vector<std::string> find_verification_gaps(const Calibration& calibration);

std::string render_calibration(const Calibration& calibration, Palette palette);

}  // namespace clinic
