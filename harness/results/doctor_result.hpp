// The result of `clinic doctor`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/results/machine.hpp"

namespace clinic {

struct NoiseMeasurement {
  double lost_share = 0;
  double spread = 0;  ///< p90 / p10 - 1, of the durations of a fixed workload.
  std::string disturbance;
};

struct SmokeTestFailure {
  std::string step;
  std::string cause;
  bool passes_without_sandbox = false;
  /// The system calls that were refused up to the failure, each with its path if it has one. The
  /// latest comes first. Empty unless the test passes without the sandbox.
  std::vector<std::string> denials;
};

struct SmokeTestResult {
  std::vector<std::string> passed_steps;
  std::optional<SmokeTestFailure> failure;
};

struct LabSupport {
  std::string id;
  std::vector<std::string> exemptions;  ///< Why targets do not apply here.
  bool has_gpu_targets = false;
  std::set<std::string> calibrated_targets;  ///< Provisional targets that count here.
};

struct DoctorResult {
  Machine machine;
  std::string gpu;                      ///< Its name, or why none can be used.
  std::string sandbox_fallback_reason;  ///< As in SandboxChoice.
  std::optional<std::string> grading_refusal;
  std::optional<std::string> host_error;  ///< Why a starter does not build or run as an exercise.
  std::vector<LabSupport> labs;
  NoiseMeasurement noise;
  std::optional<SmokeTestResult> smoke_test;  ///< Only with --device cuda.
};

}  // namespace clinic
