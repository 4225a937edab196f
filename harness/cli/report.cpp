// clinic report: measures each exercise beside its starter, and plots them on one HTML page.
#include "harness/app/comparison.hpp"
#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"

namespace clinic {

ExitStatus handle_report(const ReportOptions& options) {
  const Checkout& checkout = options.session.checkout;
  const std::vector<LabSpec> specs = select_started_labs(checkout, options.lab_names);
  const fs::path html_file = options.output_file.empty()
                                 ? open_workspace(checkout).root() / "report.html"
                                 : options.output_file;
  require_result_file("--out", html_file);
  LabSession session(options.session, specs, Variant::kExercise, SessionMode::kCheck);

  std::vector<LabReport> reports;
  std::vector<LabResult> results;
  for (PreparedLab& lab : session.labs()) {
    const LabReport& report = reports.emplace_back(compare_with_exercise(session, lab));
    if (report.result) results.push_back(*report.result);
  }
  session.write_json(results);
  write_html_report(session, html_file, reports);
  return ExitStatus::kPass;
}

}  // namespace clinic
