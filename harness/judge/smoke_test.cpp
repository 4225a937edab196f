#include "harness/judge/smoke_test.hpp"

#include <algorithm>

#include "harness/judge/launcher.hpp"

namespace clinic {
namespace {

/// A cold file server can take a minute to deliver CUDA's libraries.
constexpr Seconds kTimeout{120};

struct StepOutput {
  std::string name;
  std::string text;
  std::vector<std::string> denials;
};

/// The first element holds what the program printed before its first step.
std::vector<StepOutput> split_steps(const std::string& output) {
  std::vector<StepOutput> steps = {{"program start"}};
  for (const std::string& line : split_lines(output)) {
    if (line.starts_with(kSmokeStepTag)) {
      steps.push_back({line.substr(kSmokeStepTag.size())});
    } else if (line.starts_with(kDenialTag)) {
      steps.back().denials.push_back(line.substr(kDenialTag.size()));
    } else {
      steps.back().text += line + '\n';
    }
  }
  return steps;
}

/// Returns the distinct denials, latest first: a library fails soon after the fatal one.
std::vector<std::string> list_denials(const std::string& output) {
  constexpr size_t kMaxDenials = 8;
  std::vector<std::string> denials;
  for (const StepOutput& step : split_steps(output)) {
    for (const std::string& denial : step.denials) {
      std::erase(denials, denial);
      denials.insert(denials.begin(), denial);
    }
  }
  denials.resize(std::min(denials.size(), kMaxDenials));
  return denials;
}

std::string format_failure_cause(const CompletedProcess& run, const StepOutput& step) {
  if (!run.exit) return fmt::format("timeout after {} s", kTimeout.count());
  const std::string cause = extract_failure_cause(step.text);
  return cause.empty() ? "the program " + run.exit->describe() : cause;
}

}  // namespace

SmokeTestResult run_smoke_test(const LabSpec& lab, const fs::path& starter,
                               SandboxMode sandbox_mode) {
  const TemporaryDirectory scratch;
  Command command{to_arguments({.run_options = {.device = Device::kCuda}, .smoke_test = true}),
                  scratch.path()};
  command.arguments.insert(command.arguments.begin(), starter);
  Policy policy = Launcher(lab.on(Device::kCuda), starter, sandbox_mode)
                      .make_policy(starter, {}, {scratch.path()});

  const CompletedProcess run = run_command(wrap_in_sandbox(command, policy), kTimeout);
  const std::vector<StepOutput> steps = split_steps(run.output);
  SmokeTestResult result;
  for (size_t i = 1; i < steps.size() - (run.succeeded() ? 0 : 1); ++i)
    result.passed_steps.push_back(steps[i].name);
  if (run.succeeded()) return result;

  SmokeTestFailure failure{steps.back().name, format_failure_cause(run, steps.back()),
                           run_command(command, kTimeout).succeeded()};
  if (failure.passes_without_sandbox) {
    policy.traces_denials = true;
    failure.denials = list_denials(run_command(wrap_in_sandbox(command, policy), kTimeout).output);
  }
  result.failure = failure;
  return result;
}

}  // namespace clinic
