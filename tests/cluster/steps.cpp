#include "steps.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "harness/app/lab_programs.hpp"

namespace clinic::cluster {
namespace {

constexpr const char* kPeerLab = "04-small-batches";

Step make_clinic_step(Device device, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--device", to_string(device)});
  const std::string name = fmt::to_string(fmt::join(arguments, " "));
  arguments.insert(arguments.begin(), get_build_root() / "clinic");
  return {name, arguments, "--json="};
}

Step make_test_step(const std::string& program, const std::string& filter) {
  return {fmt::format("{} {}", program, filter),
          {get_build_root() / "tests" / program, "--gtest_filter=" + filter},
          "--gtest_output=json:"};
}

Step make_build_step(const Selection& selection) {
  Step step{"build", {CLINIC_CMAKE, "--build", get_build_root(), "--target"}};
  for (const LabSpec& lab : selection.labs) {
    for (const Variant variant : {Variant::kStarter, Variant::kSolution})
      step.arguments.push_back(
          lab.id + "-" + get_program_name(selection.checkout, lab, variant, selection.device));
  }
  if (selection.device == Device::kCuda)
    step.arguments.insert(step.arguments.end(),
                          {"runtime_tests", "end_to_end_tests", "kit_benchmark"});
  step.arguments.insert(step.arguments.end(), {"--", "-k", "0"});
  return step;
}

void add_calibrations(const Selection& selection, std::vector<Step>& steps) {
  for (const LabSpec& lab : selection.labs) {
    if (selection.device == Device::kCpu) {
      steps.push_back(make_clinic_step(Device::kCpu, {"calibrate", lab.id, "--rounds", "1"}));
      continue;
    }
    if (selection.skip_cpu && lab.on(Device::kCuda).checks.empty()) continue;
    std::vector<std::string> arguments = {"calibrate", lab.id, "--save"};
    if (selection.skip_cpu) arguments.emplace_back("--skip-cpu");
    steps.push_back(make_clinic_step(Device::kCuda, arguments));
    steps.back().calibrated_lab = &lab;
  }
}

/// Their results serve as recordings. Only some CPUs show the symptom of a target with `needs`.
void add_observations(const Selection& selection, std::vector<Step>& steps) {
  const auto needs_probe = [](const CheckSpec& check) { return check.precondition.has_value(); };
  for (const LabSpec& lab : selection.labs) {
    if (selection.device == Device::kCuda)
      steps.push_back(make_clinic_step(Device::kCuda, {"run", lab.id, "--starter"}));
    if (std::ranges::any_of(lab.checks, needs_probe))
      steps.push_back(make_clinic_step(Device::kCpu, {"run", lab.id, "--starter"}));
  }
}

}  // namespace

std::vector<Step> plan_steps(const Selection& selection) {
  const bool on_gpu = selection.device == Device::kCuda;
  std::vector<Step> steps = {make_build_step(selection),
                             make_clinic_step(selection.device, {"doctor"})};
  if (on_gpu) steps.push_back(make_test_step("runtime_tests", "Gpu*"));
  add_calibrations(selection, steps);
  add_observations(selection, steps);
  if (!on_gpu) return steps;
  if (std::ranges::count(selection.labs, kPeerLab, &LabSpec::id) > 0)
    steps.push_back(make_clinic_step(Device::kCuda, {"bench"}));
  for (const LabSpec& lab : selection.labs)
    steps.push_back(
        make_test_step("end_to_end_tests", "Gpu*/" + replace_all(lab.id, "-", "_") + "*"));
  return steps;
}

}  // namespace clinic::cluster
