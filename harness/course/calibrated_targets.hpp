// Decides from saved calibrations which provisional targets count on a machine.
#pragma once

#include <optional>
#include <set>

#include "harness/course/calibration_file.hpp"
#include "harness/results/machine.hpp"

namespace clinic {

/// The minimum number of rounds for a calibration to make a target count.
constexpr size_t kMinCalibrationRounds = 3;

/// A set of CheckSpec::get_qualified_name() values.
using TargetNames = std::set<std::string>;

/// Returns the reason why `record` does not make `target`, a check of `lab`, count, or nullopt if
/// it does. `lab` is the spec for the record's device.
std::optional<std::string> explain_uncounted_target(const LabSpec& lab, const CheckSpec& target,
                                                    const CalibrationRecord& record);

/// Returns at most one of `records` per device, matching the revision of `lab` and the device model
/// of `machine`. Prefers a course's record to the kit's, then one with the machine's libtorch
/// version, then the first in `records`.
CalibrationRecords select_calibrations(const CalibrationRecords& records, const LabSpec& lab,
                                       const Machine& machine);

/// Returns `lab` with `provisional` cleared on each target that separates the starter from the
/// solution in the first of `selected` for its device, and on that device's gates. If `allowed` is
/// set, targets outside it stay provisional.
LabSpec apply_calibrations(LabSpec lab, const CalibrationRecords& selected,
                           const std::optional<TargetNames>& allowed = {});

/// Returns the targets that apply_calibrations() has made count in `lab`, on either device.
TargetNames get_calibrated_targets(const LabSpec& lab);

}  // namespace clinic
