// Renders results for a terminal.
#pragma once

#include <string>
#include <vector>

#include "harness/contract/program_options.hpp"
#include "harness/report/text.hpp"
#include "harness/results/machine.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// Returns format_run_context() as a dimmed line.
std::string render_run_context(const Machine& machine, const RunOptions& options, Palette palette);

/// Returns each check's measured value and bound, the plots, and the verdict.
std::string render_result(const LabResult& result, Palette palette);

/// Returns one line per result, and the total score.
std::string render_summary(const std::vector<LabResult>& results, Palette palette);

/// Returns a table of figures with one column per variant or sweep value, and the plots, for
/// `observed` and then for `recording`.
std::string render_observations(const LabObservations& observed,
                                const std::optional<Recording>& recording, Palette palette);

}  // namespace clinic
