#include "harness/app/checkout.hpp"

#include <cstdlib>

namespace clinic {
namespace {

fs::path get_labs_directory() {
  const char* value = std::getenv("CLINIC_LABS");
  return value != nullptr ? fs::absolute(value) : get_source_root() / "labs";
}

}  // namespace

fs::path read_work_variable() {
  const char* value = std::getenv(kWorkVariable);
  return value != nullptr ? value : "";
}

void set_course_file(Checkout& checkout, const fs::path& file) {
  checkout.course_file = fs::weakly_canonical(fs::absolute(file));
}

fs::path get_course_file(const Checkout& checkout) {
  if (checkout.course_file) return *checkout.course_file;
  if (const char* value = std::getenv(kCourseVariable))
    return *value != 0 ? fs::absolute(value) : "";
  const fs::path default_file = get_source_root() / "course.toml";
  return fs::exists(default_file) ? default_file : "";
}

void export_course_file(const Checkout& checkout, Command& command) {
  if (checkout.course_file) command.environment[kCourseVariable] = *checkout.course_file;
}

Course open_course(const Checkout& checkout) {
  return {get_course_file(checkout), Catalogue(get_labs_directory())};
}

Catalogue open_catalogue(const Checkout& checkout) {
  return get_course_file(checkout).empty() ? Catalogue(get_labs_directory())
                                           : open_course(checkout).catalogue;
}

std::vector<fs::path> list_private_directories(const Checkout& checkout) {
  if (get_course_file(checkout).empty()) return {};
  return open_course(checkout).private_directories;
}

fs::path get_calibration_file(const Checkout& checkout) {
  const fs::path course_file = get_course_file(checkout);
  return (course_file.empty() ? get_source_root() : course_file.parent_path()) /
         kCalibrationFileName;
}

CalibrationRecords open_calibrations(const Checkout& checkout) {
  CalibrationRecords records = read_calibration_file(get_calibration_file(checkout));
  for (CalibrationRecord& record :
       read_calibration_file(get_labs_directory() / kCalibrationFileName)) {
    record.is_from_kit = true;
    records.push_back(std::move(record));
  }
  return records;
}

LabSpec apply_saved_calibrations(const Checkout& checkout, const LabSpec& lab,
                                 const Machine& machine) {
  return apply_calibrations(lab, select_calibrations(open_calibrations(checkout), lab, machine));
}

}  // namespace clinic
