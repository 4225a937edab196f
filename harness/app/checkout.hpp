// The course file and work directory that a command uses, and the course's labs and calibrations.
#pragma once

#include <optional>
#include <vector>

#include "harness/app/paths.hpp"
#include "harness/course/calibrated_targets.hpp"
#include "harness/course/course_file.hpp"
#include "platform/process.hpp"

namespace clinic {

constexpr const char* kCourseVariable = "CLINIC_COURSE";
constexpr const char* kWorkVariable = "CLINIC_WORK";

/// Returns $CLINIC_WORK, or an empty path if it is not set.
fs::path read_work_variable();

/// The per-command configuration of this checkout.
struct Checkout {
  /// Overrides $CLINIC_COURSE and course.toml. An empty path selects no course file.
  std::optional<fs::path> course_file;
  /// Empty for work/ in the source root.
  fs::path work_directory = read_work_variable();
};

/// Sets `checkout.course_file` to the canonical form of `file`.
void set_course_file(Checkout& checkout, const fs::path& file);
/// Returns the first of `checkout.course_file`, $CLINIC_COURSE and course.toml in the source root,
/// or an empty path if there is no course file.
fs::path get_course_file(const Checkout& checkout);
/// Makes the `clinic` processes that `command` starts use the same course file as `checkout`.
void export_course_file(const Checkout& checkout, Command& command);

Course open_course(const Checkout& checkout);
/// Returns the labs in labs/ (or in $CLINIC_LABS, a copy with other lab.toml files), and the
/// course's private labs.
Catalogue open_catalogue(const Checkout& checkout);
std::vector<fs::path> list_private_directories(const Checkout& checkout);

/// Returns the path of calibration.json beside the course file, or in the source root if there is
/// none.
fs::path get_calibration_file(const Checkout& checkout);
/// Returns the records of that file, followed by the kit's own from labs/calibration.json.
CalibrationRecords open_calibrations(const Checkout& checkout);
/// Returns `lab` with the provisional targets counting that those records support on `machine`.
LabSpec apply_saved_calibrations(const Checkout& checkout, const LabSpec& lab,
                                 const Machine& machine);

}  // namespace clinic
