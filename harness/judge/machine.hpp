// Detects this machine's properties, and which checks apply to it. Runs no student code.
#pragma once

#include <optional>
#include <string>

#include "harness/contract/lab_spec.hpp"
#include "harness/results/machine.hpp"

namespace clinic {

/// Returns this machine's description. Throws Error, with the reason, if `device` is unusable.
Machine detect_machine(Device device);

/// Returns the memory that the compiler needs for a typical exercise.
Mebibytes get_compiler_memory();
/// Returns the container memory needed to judge any exercise that is within `lab`'s limit.
Mebibytes get_required_memory(const LabSpec& lab);
/// Throws Error if `machine`'s memory limit is lower: runs would be OOM-killed, or would thrash.
void require_memory(const Machine& machine, const LabSpec& lab);

/// Throws if the lab's targets cannot be measured on this kernel.
void require_suitable_kernel(const LabSpec& lab);

/// Returns the name of the GPU that `--device cuda` selects, or the reason why there is none.
std::string detect_gpu();

/// Returns why `check` does not apply to this machine, with the probe's results, or nullopt.
std::optional<std::string> find_exemption(const CheckSpec& check);
/// Returns the distinct exemptions of `lab`'s checks.
std::vector<std::string> find_exemptions(const LabSpec& lab);

}  // namespace clinic
