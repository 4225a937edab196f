// Runs a lab program's GPU smoke test in the sandbox, and locates the cause of a failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/contract/lab_spec.hpp"
#include "harness/results/doctor_result.hpp"
#include "harness/sandbox/policy.hpp"

namespace clinic {

/// Runs `starter`, a program of `lab`, under the sandbox policy of a GPU run. After a failure it
/// repeats the test without the sandbox, and then with system call tracing.
SmokeTestResult run_smoke_test(const LabSpec& lab, const std::filesystem::path& starter,
                               SandboxMode sandbox_mode);

}  // namespace clinic
