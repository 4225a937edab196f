#include "harness/report/doctor_text.hpp"

#include <fmt/ranges.h>

#include <array>

namespace clinic {
namespace {

constexpr size_t kLabelWidth = 26;

std::string format_row(const std::string& label, const std::string& text) {
  return fmt::format("  {:<{}}", label, kLabelWidth - 2) +
         wrap_text(text, kLabelWidth).substr(kLabelWidth);
}

std::string format_sandbox(const DoctorResult& doctor_result) {
  constexpr std::array kMechanisms = {"Full", "Full (mount namespace)", "Separate user ID per job",
                                      "Partial"};
  const char* mechanism = kMechanisms.at(static_cast<size_t>(doctor_result.machine.sandbox_mode));
  const std::string reason = doctor_result.sandbox_fallback_reason.empty()
                                 ? ""
                                 : ", because " + doctor_result.sandbox_fallback_reason;
  return fmt::format("{}{}. {}.", mechanism, reason,
                     doctor_result.grading_refusal
                         ? "You can check your own work, but " + *doctor_result.grading_refusal
                         : "Other people's code can be graded");
}

std::string format_load_assessment(const NoiseMeasurement& noise) {
  // Under the heaviest load in docs/measurements.md, `lost_share` is about 0.5.
  if (noise.lost_share > 0.6) {
    return "Very busy: checks will be slow and may be inconclusive. Close other programs.";
  }
  if (noise.lost_share > 0.05 || noise.spread > 0.25) {
    return "Busy: checks will take longer, and a result near its target may be inconclusive.";
  }
  return "Idle: the machine is quiet enough for timing.";
}

std::string format_smoke_test(const SmokeTestResult& result) {
  std::string text;
  for (const std::string& step : result.passed_steps) text += format_row(step, "Passed.");
  if (!result.failure) return text;
  const SmokeTestFailure& failure = *result.failure;
  text += format_row(failure.step, "FAILED: " + sanitise_text(failure.cause));
  if (!failure.passes_without_sandbox)
    return text +
           format_row(
               "Cause",
               "The test also fails outside the sandbox. Check the GPU driver and libtorch.");
  text += format_row(
      "Cause",
      "The test passes outside the sandbox, so the sandbox denies a system call that it needs.");
  for (const std::string& denial : failure.denials)
    text += format_row("Denied", sanitise_text(denial));
  return text;
}

std::string format_applicable_targets(const LabSupport& lab) {
  std::string text = lab.exemptions.empty() ? "All CPU targets apply."
                                            : fmt::to_string(fmt::join(lab.exemptions, " "));
  if (lab.has_gpu_targets) text += " The lab also has GPU targets.";
  if (!lab.calibrated_targets.empty())
    text += fmt::format(" Calibrated targets: {}.", fmt::join(lab.calibrated_targets, ", "));
  return text;
}

}  // namespace

std::string render_doctor_result(const DoctorResult& doctor_result, Palette palette) {
  const auto render_heading = [&](const char* title) {
    return palette(TextStyle::kBold, title) + '\n';
  };
  const Machine& machine = doctor_result.machine;
  std::string text =
      render_heading("This machine") +
      format_row("Processor",
                 machine.emulator.empty() ? machine.cpu : "Emulated by " + machine.emulator) +
      format_row("Cores", std::to_string(machine.cores)) +
      format_row("Memory limit",
                 machine.memory_limit ? fmt::format("{} MiB", *machine.memory_limit) : "None") +
      format_row("System", machine.system) +
      format_row("Toolchain", fmt::format("libtorch {}, {}", machine.versions.at("libtorch"),
                                          machine.versions.at("compiler"))) +
      format_row("GPU", doctor_result.gpu) + format_row("Sandbox", format_sandbox(doctor_result)) +
      format_row("Test exercise", doctor_result.host_error ? "FAILED: " + *doctor_result.host_error
                                                           : "Builds and runs.");

  if (doctor_result.smoke_test)
    text += '\n' + render_heading("GPU smoke test, in the sandbox") +
            format_smoke_test(*doctor_result.smoke_test);

  text += '\n' + render_heading("Targets on this machine");
  for (const LabSupport& lab : doctor_result.labs)
    text += format_row(lab.id, format_applicable_targets(lab));

  const NoiseMeasurement& noise = doctor_result.noise;
  return text + '\n' + render_heading("Timing noise over the last second") +
         format_row("CPU wait time", fmt::format("{:.0f}% of the time", 100 * noise.lost_share)) +
         format_row("Timing variation",
                    fmt::format("{:.0f}% (90th percentile above the 10th)", 100 * noise.spread)) +
         format_row("System load", format_load_assessment(noise) + " " + noise.disturbance);
}

}  // namespace clinic
