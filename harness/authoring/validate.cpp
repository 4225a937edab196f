#include "harness/authoring/validate.hpp"

#include "harness/authoring/lab_review.hpp"

namespace clinic {
namespace {

/// Prints the errors of `lab`, and returns its verdict.
Status validate_lab(const Checkout& checkout, Calibrator& calibrator, const LabSpec& lab) {
  std::vector<std::string> errors = review_files(
      lab, get_source_path(checkout, lab, Variant::kSolution, Device::kCpu).parent_path());
  if (errors.empty()) errors = review_observation(lab, calibrator.observe_starter(lab));
  Status verdict = Status::kFail;
  std::vector<std::string> gaps;
  if (errors.empty()) {
    const Calibration calibration = calibrator.measure_lab(lab, /*uses_course_scoring=*/false);
    verdict = calibration.get_verdict();
    errors = find_narrow_margins(calibration);
    gaps = find_verification_gaps(calibration);
  } else {
    fmt::print("\n{}\n", lab.id);
  }
  // A private lab may predate these requirements.
  for (const std::string& gap : gaps) {
    if (is_private_lab(checkout, lab)) {
      fmt::print("  Warning: {}\n", sanitise_text(gap));
    } else {
      errors.push_back(gap);
    }
  }
  for (const std::string& error : errors) fmt::print("  {}\n", sanitise_text(error));
  return errors.empty() ? verdict : Status::kFail;
}

}  // namespace

ExitStatus validate_labs(const CalibrationOptions& options) {
  const Checkout& checkout = options.session.checkout;
  const std::vector<LabSpec> labs = open_catalogue(checkout).read_graded_labs(options.lab_names);
  Calibrator calibrator(options, TrustLevel::kSelf);
  for (const LabSpec& lab : labs)
    calibrator.record_verdict(lab, validate_lab(checkout, calibrator, lab));
  return calibrator.print_summary(
      "the files are complete, the starter fails, the solution passes, and the margins are wide.",
      "not ready, for the reasons above.");
}

}  // namespace clinic
