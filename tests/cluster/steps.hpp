// The commands of `./cluster run`, in order of priority.
#pragma once

#include <string>
#include <vector>

#include "harness/app/checkout.hpp"
#include "harness/contract/lab_spec.hpp"
#include "platform/files.hpp"

namespace clinic::cluster {

struct Selection {
  Checkout checkout;
  std::vector<LabSpec> labs;
  Device device = Device::kCuda;
  bool skip_cpu = false;
};

struct Step {
  /// Identifies the step in the result file, and names its log.
  std::string name;
  std::vector<std::string> arguments;
  /// Empty, or the option that takes a path for the command's JSON result.
  std::string result_option;
  /// The lab whose GPU targets must all count after the step, if any.
  const LabSpec* calibrated_lab = nullptr;
};

/// Returns the steps for `selection`, which must outlive them. The first builds the programs.
std::vector<Step> plan_steps(const Selection& selection);

}  // namespace clinic::cluster
