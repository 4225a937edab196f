#include "harness/authoring/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/course/calibrated_targets.hpp"
#include "harness/report/formatting.hpp"
#include "harness/results/decide.hpp"

namespace clinic {
namespace {

std::string format_range(const std::vector<CheckResult>& checks) {
  if (checks.empty()) return "-";
  const auto [minimum, maximum] = std::ranges::minmax(checks, {}, &CheckResult::measured);
  const std::string from = format_measured(minimum);
  const std::string to = format_measured(maximum);
  return from == to ? from : fmt::format("{} to {}", from.substr(0, from.find(' ')), to);
}

/// Returns the reason for the first result in `check` that has an unexpected status.
std::string find_failure_reason(const CheckSeparation& check) {
  const bool is_gate = check.spec.kind == CheckKind::kGate;
  if (check.get_status() == Status::kNotApplicable) return check.solution.front().reason;
  for (const CheckResult& result : check.solution) {
    if (result.status == Status::kInconclusive && result.reason.empty())
      return "";  // A failed gate ended the check early.
    if (result.status != Status::kPass)
      return "The solution does not always meet it. " + result.reason;
  }
  for (const CheckResult& result : check.starter) {
    if (result.status != (is_gate ? Status::kPass : Status::kFail))
      return is_gate ? "The starter does not always meet it. " + result.reason
                     : "The starter does not always miss it.";
  }
  return "";
}

/// Explains a `check` that is not applicable only because it is provisional, or is a gate on a
/// device where no target counts yet. Returns nullopt for a gate that passed in every round.
std::optional<std::string> explain_provisional(const Calibration& calibration,
                                               const CheckSeparation& check) {
  const auto record =
      std::ranges::find(calibration.records, check.spec.device, &CalibrationRecord::device);
  if (record == calibration.records.end()) return find_failure_reason(check);
  if (check.spec.kind == CheckKind::kGate) {
    for (const auto* results : {&check.solution, &check.starter}) {
      for (const CheckResult& result : *results) {
        if (!result.measured || !check.spec.bound.admits(*result.measured)) return result.reason;
      }
    }
    return std::nullopt;
  }
  const auto is_measured = [](const CheckResult& result) { return result.measured.has_value(); };
  if (!check.spec.provisional || std::ranges::none_of(check.solution, is_measured))
    return find_failure_reason(check);
  const auto reason =
      explain_uncounted_target(calibration.lab.on(check.spec.device), check.spec, *record);
  return reason ? "It stays provisional. " + *reason
                : "It is provisional, and separates on this device model.";
}

}  // namespace

Status CheckSeparation::get_status() const {
  const bool is_gate = spec.kind == CheckKind::kGate;
  if (has_status(solution, Status::kFail) ||
      has_status(starter, is_gate ? Status::kFail : Status::kPass))
    return Status::kFail;
  // A starter that misses every target earns nothing, so its gates need not have been settled.
  if (solution.empty() || has_status(solution, Status::kInconclusive) ||
      (!is_gate && (starter.empty() || has_status(starter, Status::kInconclusive))))
    return Status::kInconclusive;
  return has_status(solution, Status::kPass) ? Status::kPass : Status::kNotApplicable;
}

void add_samples(CalibrationRecord& record, const LabResult& result) {
  std::vector<CheckSpec> specs = result.lab.on(record.device).checks;
  specs.push_back(make_run_gate(record.device));
  for (const CheckSpec& spec : specs) {
    const CheckResult* check = find_check(result, spec);
    CheckSamples& samples = record.checks[spec.get_qualified_name()];
    (result.subject == Variant::kStarter ? samples.starter : samples.solution)
        .push_back(check == nullptr ? NAN : check->measured.value_or(NAN));
  }
}

std::vector<std::string> find_narrow_margins(const Calibration& calibration) {
  std::vector<std::string> problems;
  for (const CheckSeparation& check : calibration.checks) {
    if (check.spec.kind == CheckKind::kGate || check.get_status() != Status::kPass) continue;
    for (const Variant variant : {Variant::kStarter, Variant::kSolution}) {
      std::vector<double> samples;
      for (const CheckResult& result :
           variant == Variant::kStarter ? check.starter : check.solution) {
        if (result.measured) samples.push_back(*result.measured);
      }
      if (const auto problem = explain_narrow_margin(check.spec, variant, samples))
        problems.push_back(*problem);
    }
  }
  return problems;
}

std::vector<std::string> find_verification_gaps(const Calibration& calibration) {
  if (!calibration.lab.graded) return {};
  std::vector<std::string> gaps(calibration.unverified_steps.begin(),
                                calibration.unverified_steps.end());
  const auto is_contract_gate = [](const CheckSpec& check) {
    return check.kind == CheckKind::kGate && check.trial == kContractTrial;
  };
  if (std::ranges::none_of(calibration.lab.checks, is_contract_gate))
    gaps.emplace_back(
        "No gate has trial = \"contract\", so nothing compares an exercise with the starter on "
        "edge inputs (docs/authoring.md).");
  return gaps;
}

void Calibration::add_result(const LabResult& result) {
  if (result.subject == Variant::kSolution)
    unverified_steps.insert(result.unverified_steps.begin(), result.unverified_steps.end());
  for (const CheckResult& check : result.checks) {
    auto separation = std::ranges::find(
        checks, check.spec.get_qualified_name(),
        [](const CheckSeparation& existing) { return existing.spec.get_qualified_name(); });
    if (separation == checks.end()) separation = checks.insert(separation, {check.spec});
    (result.subject == Variant::kStarter ? separation->starter : separation->solution)
        .push_back(check);
  }
}

Status Calibration::get_verdict() const {
  for (const Status status : {Status::kFail, Status::kInconclusive}) {
    if (std::ranges::count(checks, status, &CheckSeparation::get_status) > 0) return status;
  }
  return Status::kPass;
}

std::string render_calibration(const Calibration& calibration, Palette palette) {
  constexpr size_t kReasonIndent = 9;
  constexpr size_t kStatusWidth = std::string_view("inconclusive").size();
  const auto format_row = [](const std::string& status_text, const std::string& name,
                             const std::string& starter, const std::string& target,
                             const std::string& solution) {
    return fmt::format("  {} {:<27} {:>22} {:>17} {:>22}\n", status_text, name, starter, target,
                       solution);
  };
  std::string text =
      '\n' + palette(TextStyle::kBold, calibration.lab.id) + '\n' +
      format_row(std::string(kStatusWidth, ' '), "", "starter", "target", "solution");
  for (const CheckSeparation& check : calibration.checks) {
    const Status status = check.get_status();
    if (check.spec.kind == CheckKind::kGate && status == Status::kPass) continue;
    const auto reason = status == Status::kNotApplicable ? explain_provisional(calibration, check)
                                                         : find_failure_reason(check);
    if (!reason) continue;
    const std::string status_text = format_status({.status = status, .reason = *reason});
    text += format_row(
                palette(get_text_style(status), fmt::format("{:<{}}", status_text, kStatusWidth)),
                check.spec.get_qualified_name(), format_range(check.starter),
                format_target(check.spec), format_range(check.solution)) +
            wrap_text(*reason, kReasonIndent);
  }
  return text;
}

}  // namespace clinic
