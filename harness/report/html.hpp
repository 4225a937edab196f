// Renders results as a self-contained HTML page without scripts.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "harness/contract/program_options.hpp"
#include "harness/results/machine.hpp"
#include "harness/results/result.hpp"

namespace clinic {

struct LabReport {
  LabObservations observed;
  std::optional<LabResult> result;
  std::optional<Recording> recording;
};

/// Returns the data that the template lab.html reads as `lab`.
nlohmann::json make_lab_template_data(const LabReport& report);

std::string render_html_report(const Machine& machine, const RunOptions& options,
                               const std::vector<LabReport>& labs);

}  // namespace clinic
