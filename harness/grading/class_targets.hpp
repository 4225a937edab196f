// The calibrated targets that a class is graded on. They are fixed when a lab is first judged, so
// that every student of the class gets the same ones.
#pragma once

#include "harness/course/calibrated_targets.hpp"
#include "harness/grading/grade_store.hpp"

namespace clinic {

struct ClassLab {
  LabSpec spec;  ///< The lab with the class's calibrated targets enabled.
  /// Set if the current calibrations would enable different targets than the class uses.
  std::optional<std::string> notice;
};

/// Returns `lab` as the class judges it on `machine`. The first call for a lab revision records the
/// targets that `calibrations` enable, or none if `store` already has results for that revision.
/// Throws Error if a recorded target is not calibrated for `machine`.
ClassLab resolve_class_targets(const GradeStore& store, const LabSpec& lab,
                               const CalibrationRecords& calibrations, const Machine& machine);

}  // namespace clinic
