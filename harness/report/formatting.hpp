// Text formatting shared by the terminal and HTML reports.
#pragma once

#include <string>

#include "harness/contract/program_options.hpp"
#include "harness/report/text.hpp"
#include "harness/results/machine.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// Returns the hardware, libtorch version, data set and seed of a measurement.
std::string format_run_context(const Machine& machine, const RunOptions& options);

/// Returns the heading that distinguishes `recording` from this machine's measurements.
std::string format_recording_title(const Recording& recording);

std::string format_figure(const Quantity& figure, const Observation& observation);

/// Returns false if a gate failed and `check` was not measured.
bool should_show_check(const CheckResult& check, const LabResult& result);
TextStyle get_text_style(Status status);
std::string format_status(const CheckResult& check);
std::string format_measured(const CheckResult& check);
/// Returns the sample range and confidence interval of `check`, or an empty string if it is not
/// noisy or has fewer than two samples.
std::string format_sample_statistics(const CheckResult& check);

/// Returns text such as "the exercise earns 6 of 10 points".
std::string format_score(const LabResult& result);

}  // namespace clinic
