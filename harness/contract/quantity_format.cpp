#include "harness/contract/quantity_format.hpp"

#include <fmt/format.h>

#include <cmath>

namespace clinic {

std::string format_number(double value, const std::string& unit) {
  if (std::isnan(value)) return "NaN";
  if (unit == "%") value *= 100;
  const char* separator = unit.empty() || unit == "%" || unit == "x" ? "" : " ";
  const bool omits_decimals = std::abs(value) >= 100 && std::abs(value) < 1e9;
  return omits_decimals ? fmt::format("{:.0f}{}{}", value, separator, unit)
                        : fmt::format("{:.3g}{}{}", value, separator, unit);
}

std::string format_target(const CheckSpec& check) {
  if (is_boolean_check(check)) return "yes";
  return fmt::format("at {} {}", check.bound.is_upper ? "most" : "least",
                     format_number(check.bound.value, check.quantity.unit));
}

}  // namespace clinic
