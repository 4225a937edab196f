#include "harness/results/decide.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/contract/quantile.hpp"
#include "harness/contract/quantity_format.hpp"
#include "harness/results/statistics.hpp"

namespace clinic {
namespace {

BoundComparison compare_check(const CheckSpec& check, const std::vector<double>& samples,
                              double lost_share) {
  if (samples.empty()) return BoundComparison::kInconclusive;
  if (check.noisy) return compare_to_bound(samples, check.bound, lost_share);
  const auto admitted = [&](double sample) { return check.bound.admits(sample); };
  return std::ranges::all_of(samples, admitted) ? BoundComparison::kMet : BoundComparison::kMissed;
}

double aggregate_samples(const CheckSpec& check, const std::vector<double>& samples) {
  if (check.noisy) return median(samples);
  return quantile(samples, check.bound.is_upper ? 1 : 0);
}

/// Returns the note of the failing measurement that is nearest to `result.measured`, so that the
/// explanation matches the displayed value.
std::string explain_miss(const CheckResult& result, const std::vector<Measurement>& measurements) {
  const CheckSpec& check = result.spec;
  const Measurement* nearest = nullptr;
  double nearest_distance = INFINITY;
  for (const Measurement& measurement : measurements) {
    if (measurement.name != check.quantity.name || !measurement.value ||
        check.bound.admits(*measurement.value))
      continue;
    const double distance = std::isnan(*measurement.value)
                                ? 0
                                : std::abs(*measurement.value - result.measured.value_or(NAN));
    if (nearest != nullptr && !(distance < nearest_distance)) continue;
    nearest = &measurement;
    nearest_distance = std::isnan(distance) ? INFINITY : distance;
  }
  if (nearest == nullptr || nearest->note.empty()) return check.advice;
  const std::string value = format_number(nearest->value.value(), check.quantity.unit);
  const bool is_shown_value = value == format_number(result.measured.value(), check.quantity.unit);
  return fmt::format("{}{} {}", is_shown_value ? "" : fmt::format("One run gave {}. ", value),
                     nearest->note, check.advice);
}

std::string explain_undecided(const CheckResult& result) {
  const CheckSpec& check = result.spec;
  if (!result.measured) return "Not measured.";
  const std::string& unit = check.quantity.unit;
  if (const auto [lowest, highest] = std::ranges::minmax(result.samples); highest > 2 * lowest) {
    return fmt::format(
        "The measured {} cannot be compared with the target of {}, because single runs gave from "
        "{} "
        "to {}. {}",
        format_number(*result.measured, unit), format_target(check), format_number(lowest, unit),
        format_number(highest, unit), check.advice);
  }
  return fmt::format(
      "The measured {} is too close to the target of {} for these runs to decide whether it is "
      "met. {}",
      format_number(*result.measured, unit), format_target(check), check.advice);
}

/// Returns a sentence if a noisy number meets its bound by less than 10%, and otherwise "".
std::string explain_narrow_pass(const CheckResult& result) {
  constexpr double kNarrowMargin = 0.1;
  const CheckSpec& check = result.spec;
  const double measured = result.measured.value();
  if (!check.noisy ||
      std::abs(measured - check.bound.value) > kNarrowMargin * (check.bound.value - check.floor))
    return "";
  return fmt::format(
      "The measured {} only narrowly meets the target of {}, so another check may not pass.",
      format_number(measured, check.quantity.unit), format_target(check));
}

/// A GPU's gates protect only its own targets.
void exclude_unused_gpu_gates(std::vector<CheckResult>& checks) {
  const auto applies_on_gpu = [](const CheckResult& check) {
    return check.spec.device == Device::kCuda && check.status != Status::kNotApplicable;
  };
  const auto is_counted_gpu_target = [&](const CheckResult& check) {
    return applies_on_gpu(check) && check.spec.kind != CheckKind::kGate;
  };
  if (std::ranges::any_of(checks, is_counted_gpu_target)) return;
  for (CheckResult& check : checks) {
    if (!applies_on_gpu(check)) continue;
    if (check.status != Status::kPass)
      check.reason += " No GPU target counts here, so this decides no grade.";
    check.status = Status::kNotApplicable;
    check.needs_more_samples = false;
  }
}

}  // namespace

CheckSpec make_run_gate(Device device) {
  return {.quantity = device == Device::kCpu
                          ? Quantity{"builds_and_runs", "Builds, and runs to the end"}
                          : Quantity{"runs_to_end", "Runs to the end"},
          .device = device,
          .bound = {.is_upper = false, .value = 1}};
}

const CheckResult* find_check(const LabResult& result, const CheckSpec& spec) {
  const auto check =
      std::ranges::find(result.checks, spec.get_qualified_name(),
                        [](const CheckResult& each) { return each.spec.get_qualified_name(); });
  return check == result.checks.end() ? nullptr : &*check;
}

const CheckResult* find_gpu_error(const LabResult& result) {
  const CheckResult* gate = find_check(result, make_run_gate(Device::kCuda));
  return gate != nullptr && !gate->measured ? gate : nullptr;
}

CheckResult decide_check(const CheckSpec& check, const std::vector<Measurement>& measurements,
                         const std::optional<std::string>& exemption, double lost_share) {
  CheckResult result{.spec = check};
  std::optional<std::string> no_value_reason;
  for (const Measurement& measurement : measurements) {
    if (measurement.name != check.quantity.name) continue;
    if (!measurement.value) {
      no_value_reason = measurement.note;
      continue;
    }
    result.samples.push_back(*measurement.value);
  }
  if (!result.samples.empty()) result.measured = aggregate_samples(check, result.samples);

  const BoundComparison comparison = compare_check(check, result.samples, lost_share);
  const std::string miss_reason = explain_miss(result, measurements);
  if (exemption) {
    result.status = Status::kNotApplicable;
    result.reason = *exemption;
  } else if (check.provisional) {
    result.status = Status::kNotApplicable;
    result.reason = kProvisionalReason;
    if (no_value_reason) {
      result.reason += " " + *no_value_reason;
    } else if (result.measured) {
      result.reason +=
          check.bound.admits(*result.measured) ? " It is met." : " It is missed. " + miss_reason;
    }
    result.needs_more_samples = result.samples.empty() && !no_value_reason;
  } else if (comparison == BoundComparison::kMissed) {
    result.status = Status::kFail;
    result.reason = miss_reason;
  } else if (no_value_reason) {
    result.reason = *no_value_reason;
  } else if (comparison == BoundComparison::kMet) {
    result.status = Status::kPass;
    result.reason = explain_narrow_pass(result);
  } else {
    result.needs_more_samples = true;
    result.reason = explain_undecided(result);
  }
  return result;
}

std::optional<std::string> explain_narrow_margin(const CheckSpec& target, Variant variant,
                                                 const std::vector<double>& samples) {
  constexpr double kMinMargin = 1.4;
  if (is_boolean_check(target)) return std::nullopt;
  const double excess = std::max(median(samples) - target.floor, 0.0);
  const double allowed = target.bound.value - target.floor;
  const bool should_be_below = (variant == Variant::kSolution) == target.bound.is_upper;
  if (should_be_below && excess == 0) return std::nullopt;
  const double margin = should_be_below ? allowed / excess : excess / allowed;
  if (margin >= kMinMargin) return std::nullopt;
  return fmt::format("The {} is only {:.2f}x from the bound of {}, and should be {}x.",
                     to_string(variant), margin, target.get_qualified_name(), kMinMargin);
}

double round_to_hundredths(double number) { return std::round(100 * number) / 100; }

bool has_status(const std::vector<CheckResult>& checks, Status status) {
  return std::ranges::count(checks, status, &CheckResult::status) > 0;
}

bool has_failed_gate(const std::vector<CheckResult>& checks) {
  return std::ranges::any_of(checks, [](const CheckResult& check) {
    return check.spec.kind == CheckKind::kGate && check.status == Status::kFail;
  });
}

bool can_earn_points(const std::vector<CheckResult>& checks) {
  return std::ranges::any_of(checks, [](const CheckResult& check) {
    return check.spec.points > 0 &&
           (check.status == Status::kPass || check.status == Status::kInconclusive);
  });
}

void decide_lab(LabResult& result, std::optional<double> weight) {
  exclude_unused_gpu_gates(result.checks);
  double total_points = 0;
  double applicable = 0;
  double earned = 0;
  bool all_gates_pass = true;
  for (const CheckResult& check : result.checks) {
    if (check.spec.device == Device::kCpu) total_points += check.spec.points;
    if (check.status == Status::kNotApplicable) continue;
    applicable += check.spec.points;
    if (check.status == Status::kPass) earned += check.spec.points;
    if (check.spec.kind == CheckKind::kGate && check.status != Status::kPass)
      all_gates_pass = false;
  }
  // A lab is worth the same on every machine and device: the targets that apply share its points.
  total_points = weight.value_or(total_points);
  result.max_score = total_points;
  result.score =
      all_gates_pass && earned > 0 ? round_to_hundredths(total_points * earned / applicable) : 0;

  if (has_status(result.checks, Status::kFail)) {
    result.verdict = Status::kFail;
  } else {
    const bool nothing_applies = total_points > 0 && applicable == 0;
    result.verdict = nothing_applies || has_status(result.checks, Status::kInconclusive)
                         ? Status::kInconclusive
                         : Status::kPass;
  }
}

}  // namespace clinic
