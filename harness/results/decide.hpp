// Pure functions from measurements to check statuses, a verdict and a score.
#pragma once

#include <optional>
#include <vector>

#include "harness/results/result.hpp"

namespace clinic {

constexpr const char* kProvisionalReason = "It is provisional, and decides no grade.";

/// Returns the gate that every lab has on `device`: its program runs to the end.
CheckSpec make_run_gate(Device device);
/// Returns the result of `spec`, or null if the judge did not reach its device.
const CheckResult* find_check(const LabResult& result, const CheckSpec& spec);
/// Returns the GPU's run gate if a host error, which is its reason, ended the GPU's checks, or
/// null.
const CheckResult* find_gpu_error(const LabResult& result);

/// Decides `check` from the `measurements` that have its name. `exemption` is the reason why it
/// does not apply to this machine. `lost_share` is the fraction of the runs' time lost to other
/// processes.
CheckResult decide_check(const CheckSpec& check, const std::vector<Measurement>& measurements,
                         const std::optional<std::string>& exemption = {}, double lost_share = 0);

/// Returns a sentence if the median of `samples` is less than 1.4x beyond the bound of `target`: on
/// the side that meets it for the solution, and on the other for the starter. The factor is taken
/// in the excess over the target's floor.
std::optional<std::string> explain_narrow_margin(const CheckSpec& target, Variant variant,
                                                 const std::vector<double>& samples);

/// Rounds to the precision of scores.
double round_to_hundredths(double number);

bool has_status(const std::vector<CheckResult>& checks, Status status);
bool has_failed_gate(const std::vector<CheckResult>& checks);

/// Returns false once every applicable target is missed, when no gate can change the grade.
bool can_earn_points(const std::vector<CheckResult>& checks);

/// Sets the verdict and the score from the checks. The lab is worth its CPU's points, unless a
/// `weight` is given. If no GPU target applies, the GPU's gates become not applicable too.
void decide_lab(LabResult& result, std::optional<double> weight = {});

}  // namespace clinic
