// Measures a starter beside a solution or an exercise, for the HTML reports of `demo` and `report`.
#pragma once

#include "harness/app/lab_session.hpp"
#include "harness/report/html.hpp"

namespace clinic {

/// Returns the labs of `lab_names`. If it is empty, returns all graded labs with `all_labs`, and
/// otherwise the first six.
std::vector<LabSpec> select_demo_labs(const Checkout& checkout,
                                      const std::vector<std::string>& lab_names, bool all_labs);
fs::path get_default_demo_file(const Checkout& checkout);

/// Observes the starter and any solution, prints the observations, and then runs the default sweep.
LabReport compare_with_solution(LabSession& session, PreparedLab& lab);
/// Checks the exercise, and observes it beside the starter. The report always has a result.
LabReport compare_with_exercise(LabSession& session, PreparedLab& lab);

/// Writes `reports` to `file` as one HTML page, and prints its path.
void write_html_report(LabSession& session, const fs::path& file,
                       const std::vector<LabReport>& reports);

}  // namespace clinic
