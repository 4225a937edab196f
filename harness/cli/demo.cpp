// clinic demo: each starter beside its solution, measured here.
#include "harness/app/comparison.hpp"
#include "harness/cli/commands.hpp"

namespace clinic {

ExitStatus handle_demo(const DemoOptions& options) {
  const ReportOptions& report = options.report;
  const Checkout& checkout = report.session.checkout;
  const std::vector<LabSpec> specs = select_demo_labs(checkout, report.lab_names, options.all_labs);
  const fs::path html_file =
      report.output_file.empty() ? get_default_demo_file(checkout) : report.output_file;
  require_result_file("--out", html_file);
  LabSession session(report.session, specs, Variant::kSolution, SessionMode::kObserve);

  std::vector<LabReport> reports;
  std::vector<LabObservations> observations;
  for (PreparedLab& lab : session.labs()) {
    reports.push_back(compare_with_solution(session, lab));
    observations.push_back(reports.back().observed);
  }
  session.write_json(observations);
  write_html_report(session, html_file, reports);
  session.print("To fix them yourself, begin with: ./clinic\n");
  return ExitStatus::kPass;
}

}  // namespace clinic
