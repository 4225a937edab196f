#include "harness/report/formatting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/results/decide.hpp"
#include "harness/results/statistics.hpp"

namespace clinic {

std::string format_run_context(const Machine& machine, const RunOptions& options) {
  return fmt::format("{}, {} {}{}; libtorch {}; data: {}; seed {}", machine.cpu, machine.cores,
                     machine.cores == 1 ? "core" : "cores",
                     machine.gpu.empty() ? "" : "; " + machine.gpu, machine.versions.at("libtorch"),
                     sanitise_text(options.dataset), options.seed);
}

std::string format_recording_title(const Recording& recording) {
  return fmt::format("Recorded on other hardware, which shows the symptom: {}",
                     sanitise_text(recording.hardware));
}

std::string format_figure(const Quantity& figure, const Observation& observation) {
  const auto value = observation.figure(figure.name);
  return value ? format_number(*value, figure.unit) : "-";
}

bool should_show_check(const CheckResult& check, const LabResult& result) {
  return !has_failed_gate(result.checks) || check.measured;
}

TextStyle get_text_style(Status status) {
  if (status == Status::kPass) return TextStyle::kSuccess;
  if (status == Status::kFail) return TextStyle::kError;
  return status == Status::kInconclusive ? TextStyle::kWarning : TextStyle::kDim;
}

std::string format_status(const CheckResult& check) {
  if (check.status == Status::kPass) return "ok";
  if (check.status == Status::kFail) return "FAIL";
  if (check.status == Status::kNotApplicable) return "n/a";
  // An empty reason means that a failed gate ended the measurement early.
  return check.reason.empty() ? "-" : "inconclusive";
}

std::string format_measured(const CheckResult& check) {
  if (!check.measured) return "-";
  if (is_boolean_check(check.spec)) return check.spec.bound.admits(*check.measured) ? "yes" : "no";
  return format_number(*check.measured, check.spec.quantity.unit);
}

std::string format_sample_statistics(const CheckResult& check) {
  if (!check.spec.noisy || check.samples.size() < 2) return "";
  const auto format_value = [&](double value) {
    return format_number(value, check.spec.quantity.unit);
  };
  const auto [min_sample, max_sample] = std::ranges::minmax(check.samples);
  const std::string range_text = fmt::format("{} samples from {} to {}", check.samples.size(),
                                             format_value(min_sample), format_value(max_sample));
  const auto [low, high] = compute_confidence_interval(check.samples, check.spec.bound);
  if (low && high)
    return fmt::format("{}; 90% confidence interval {} to {}.", range_text, format_value(*low),
                       format_value(*high));
  if (low) return fmt::format("{}; above {} with 95% confidence.", range_text, format_value(*low));
  if (high)
    return fmt::format("{}; below {} with 95% confidence.", range_text, format_value(*high));
  return range_text + '.';
}

std::string format_score(const LabResult& result) {
  if (!result.lab.graded) {
    const auto passed_task_count =
        std::ranges::count_if(result.checks, [](const CheckResult& check) {
          return check.spec.kind != CheckKind::kGate && check.status == Status::kPass;
        });
    return fmt::format("{} of {} tasks done", passed_task_count,
                       std::ranges::count_if(result.lab.checks, [](const CheckSpec& check) {
                         return check.kind != CheckKind::kGate;
                       }));
  }
  return fmt::format("the {} earns {:g} of {:g} points", to_string(result.subject), result.score,
                     result.max_score);
}

}  // namespace clinic
