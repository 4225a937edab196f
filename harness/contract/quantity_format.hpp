// Measured values and their targets as text.
#pragma once

#include <string>

#include "harness/contract/lab_spec.hpp"

namespace clinic {

/// Formats `value` with about three significant digits, followed by `unit`. The unit "%" formats a
/// fraction as a percentage.
std::string format_number(double value, const std::string& unit);

/// Returns text such as "at most 25%", or "yes" for a boolean check.
std::string format_target(const CheckSpec& check);

}  // namespace clinic
