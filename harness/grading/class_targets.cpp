#include "harness/grading/class_targets.hpp"

#include <fmt/ranges.h>

#include "platform/error.hpp"

namespace clinic {
namespace {

std::string format_names(const TargetNames& names) {
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

ClassLab resolve_class_targets(const GradeStore& store, const LabSpec& lab,
                               const CalibrationRecords& calibrations, const Machine& machine) {
  const CalibrationRecords current = select_calibrations(calibrations, lab, machine);
  const TargetNames current_targets = get_calibrated_targets(apply_calibrations(lab, current));

  const std::string setting_name = fmt::format("{}/{}-{}", kTargetsDirectory, lab.id, lab.revision);
  const FileLock lock = store.acquire_lock();
  if (store.read_setting(setting_name).is_null()) {
    const TargetNames targets = store.has_results(lab) ? TargetNames() : current_targets;
    store.write_setting(setting_name, {{"targets", targets}, {"calibrations", current}});
  }
  const nlohmann::json recorded = store.read_setting(setting_name);
  const TargetNames targets = recorded.at("targets");

  // A machine of another model needs a calibration of its own for the same targets.
  CalibrationRecords selected = select_calibrations(recorded.at("calibrations"), lab, machine);
  selected.insert(selected.end(), current.begin(), current.end());
  ClassLab resolved{apply_calibrations(lab, selected, targets)};
  if (get_calibrated_targets(resolved.spec) != targets) {
    throw Error(
        "{}: this class is graded on the calibrated targets {}, and no calibration makes them all "
        "count on this machine. Use the device model that graded it before, or run ./clinic "
        "calibrate --save on this one",
        lab.id, format_names(targets));
  }
  if (current_targets != targets) {
    resolved.notice = fmt::format(
        "{}: the class keeps the calibrated targets that it was first graded on ({}), though "
        "today's calibration gives others ({}). To use those, grade into a new --out directory.",
        lab.id, format_names(targets), format_names(current_targets));
  }
  return resolved;
}

}  // namespace clinic
