#include "harness/course/calibrated_targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/results/decide.hpp"

namespace clinic {
namespace {

bool is_nan(double sample) { return std::isnan(sample); }

std::optional<std::string> explain_failed_gate(const LabSpec& lab,
                                               const CalibrationRecord& record) {
  std::vector<CheckSpec> checks = lab.checks;
  checks.insert(checks.begin(), make_run_gate(lab.device));
  for (const CheckSpec& gate : checks) {
    if (gate.kind != CheckKind::kGate) continue;
    const auto samples = record.checks.find(gate.get_qualified_name());
    const auto passes = [&](double sample) { return gate.bound.admits(sample); };
    if (samples == record.checks.end() || !std::ranges::all_of(samples->second.solution, passes))
      return fmt::format("The solution does not always pass the gate {}.",
                         gate.get_qualified_name());
    // A starter that misses every target earns nothing, so a gate may be left unmeasured.
    const auto fails = [&](double sample) { return !is_nan(sample) && !passes(sample); };
    if (std::ranges::any_of(samples->second.starter, fails))
      return fmt::format("The starter does not always pass the gate {}.",
                         gate.get_qualified_name());
  }
  return std::nullopt;
}

std::optional<std::string> explain_missing_separation(const CheckSpec& target, Variant variant,
                                                      const std::vector<double>& samples) {
  const bool should_meet = variant == Variant::kSolution;
  if (std::ranges::any_of(samples, is_nan))
    return fmt::format("The {} was not measured in every round.", to_string(variant));
  const auto is_expected = [&](double sample) {
    return target.bound.admits(sample) == should_meet;
  };
  if (!std::ranges::all_of(samples, is_expected))
    return fmt::format("The {} does not always {} the target.", to_string(variant),
                       should_meet ? "meet" : "miss");
  return explain_narrow_margin(target, variant, samples);
}

void apply_to_device(LabSpec& lab, const CalibrationRecords& selected,
                     const std::optional<TargetNames>& allowed) {
  const auto record = std::ranges::find(selected, lab.device, &CalibrationRecord::device);
  if (record == selected.end()) return;
  AppliedCalibration applied{lab.device, record->is_from_kit ? "kit" : "course", record->model,
                             record->libtorch, record->date};
  for (CheckSpec& check : lab.checks) {
    if (!check.provisional || check.kind == CheckKind::kGate ||
        (allowed && !allowed->contains(check.get_qualified_name())) ||
        explain_uncounted_target(lab, check, *record))
      continue;
    check.provisional = false;
    applied.targets.push_back(check.get_qualified_name());
  }
  if (applied.targets.empty()) return;
  for (CheckSpec& check : lab.checks) check.provisional &= check.kind != CheckKind::kGate;
  lab.calibration = applied;
}

}  // namespace

std::optional<std::string> explain_uncounted_target(const LabSpec& lab, const CheckSpec& target,
                                                    const CalibrationRecord& record) {
  if (auto reason = explain_failed_gate(lab, record)) return reason;
  const auto samples = record.checks.find(target.get_qualified_name());
  if (samples == record.checks.end()) return "The target was not measured.";
  if (auto reason = explain_missing_separation(target, Variant::kStarter, samples->second.starter))
    return reason;
  if (auto reason =
          explain_missing_separation(target, Variant::kSolution, samples->second.solution))
    return reason;
  if (record.seeds.size() < kMinCalibrationRounds)
    return fmt::format(
        "The target separates the starter from the solution, but calibration needs {} rounds and "
        "has {}.",
        kMinCalibrationRounds, record.seeds.size());
  return std::nullopt;
}

CalibrationRecords select_calibrations(const CalibrationRecords& records, const LabSpec& lab,
                                       const Machine& machine) {
  const auto get_rank = [&](const CalibrationRecord& record) {
    return std::pair(record.is_from_kit, record.libtorch != machine.versions.at("libtorch"));
  };
  CalibrationRecords selected;
  for (const Device device : {Device::kCpu, Device::kCuda}) {
    CalibrationRecords matches;
    std::ranges::copy_if(records, std::back_inserter(matches), [&](const auto& record) {
      return record.lab == lab.id && record.revision == lab.revision && record.device == device &&
             record.model == get_device_model(machine, device);
    });
    if (!matches.empty()) selected.push_back(*std::ranges::min_element(matches, {}, get_rank));
  }
  return selected;
}

LabSpec apply_calibrations(LabSpec lab, const CalibrationRecords& selected,
                           const std::optional<TargetNames>& allowed) {
  LabSpec cuda_lab = lab.on(Device::kCuda);
  apply_to_device(cuda_lab, selected, allowed);
  lab.cuda = std::make_shared<LabSpec>(std::move(cuda_lab));
  apply_to_device(lab, selected, allowed);
  return lab;
}

TargetNames get_calibrated_targets(const LabSpec& lab) {
  TargetNames names;
  for (const Device device : {Device::kCpu, Device::kCuda}) {
    if (const auto& calibration = lab.on(device).calibration)
      names.insert(calibration->targets.begin(), calibration->targets.end());
  }
  return names;
}

}  // namespace clinic
