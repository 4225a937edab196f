// Order statistics, shared by the judge and the referees.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace clinic {

/// Returns the quantile at `fraction` in [0, 1], with linear interpolation. Returns NaN if `values`
/// is empty or contains NaN.
inline double quantile(std::vector<double> values, double fraction) {
  if (values.empty() || std::ranges::any_of(values, [](double x) { return std::isnan(x); })) {
    return NAN;
  }
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const double below = values[static_cast<size_t>(std::floor(position))];
  const double above = values[static_cast<size_t>(std::ceil(position))];
  return below == above ? below : std::lerp(below, above, position - std::floor(position));
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace clinic
