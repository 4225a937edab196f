#include "harness/authoring/calibrate.hpp"

#include <fmt/ranges.h>

#include "platform/error.hpp"

namespace clinic {
namespace {

void validate_options(const CalibrateOptions& options) {
  const SessionOptions& session = options.calibration.session;
  if (session.skip_cpu && session.run_options.device == Device::kCpu)
    throw Error("--skip-cpu needs --device cuda");
  if (!options.save_records) return;
  const int round_count = options.calibration.round_count;
  if (std::cmp_less(round_count, kMinCalibrationRounds))
    throw Error("--save needs {} rounds or more, and --rounds is {}", kMinCalibrationRounds,
                round_count);
  require_result_file("--save", get_calibration_file(session.checkout));
  open_calibrations(session.checkout);  // Throws for a corrupt file, before minutes of measuring.
}

std::vector<CourseLab> select_labs(const CalibrationOptions& options) {
  const Checkout& checkout = options.session.checkout;
  std::vector<CourseLab> labs = open_course(checkout).select_labs(options.lab_names);
  std::erase_if(labs, [&](const CourseLab& lab) {
    return options.session.skip_cpu && lab.spec.on(Device::kCuda).checks.empty();
  });
  if (labs.empty()) throw Error("--skip-cpu: none of these labs has checks on a GPU");
  for (const CourseLab& lab : labs) {
    lab.require_revision();
    require_variant(checkout, {lab.spec}, Variant::kSolution);
  }
  return labs;
}

void save_records(const fs::path& file, const Calibration& calibration) {
  if (calibration.records.empty()) return;
  for (const CalibrationRecord& record : calibration.records) save_calibration(file, record);
  const TargetNames targets =
      get_calibrated_targets(apply_calibrations(calibration.lab, calibration.records));
  fmt::print(
      "{}",
      wrap_text(
          fmt::format("Saved in {}. Provisional targets that now count on this device model: {}.",
                      format_path(file),
                      targets.empty() ? "none" : fmt::to_string(fmt::join(targets, ", "))),
          2));
}

}  // namespace

ExitStatus calibrate_labs(const CalibrateOptions& options) {
  validate_options(options);
  const Checkout& checkout = options.calibration.session.checkout;
  const std::vector<CourseLab> labs = select_labs(options.calibration);
  // Runs as untrusted code, to detect now a machine that cannot grade.
  Calibrator calibrator(options.calibration, TrustLevel::kOther);
  for (const CourseLab& lab : labs) {
    // A new calibration starts from provisional targets, whatever an earlier one showed.
    const Calibration calibration = calibrator.measure_lab(
        options.save_records ? lab.spec
                             : apply_saved_calibrations(checkout, lab.spec, calibrator.machine()),
        /*uses_course_scoring=*/true);
    if (options.save_records) save_records(get_calibration_file(checkout), calibration);
    calibrator.record_verdict(lab.spec, calibration.get_verdict());
  }
  return calibrator.print_summary(
      "every target that counts here separates starter from solution.",
      "not fit for grading here. Use another machine, or leave what failed "
      "out of the course file.");
}

}  // namespace clinic
