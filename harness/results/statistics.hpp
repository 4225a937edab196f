// Compares a small number of noisy samples with a bound.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/contract/lab_spec.hpp"

namespace clinic {

enum class BoundComparison : uint8_t { kMet, kMissed, kInconclusive };

/// Decides by a Student's t confidence interval for the mean of log(sample / bound). Let margin be
/// that mean, negated for an upper bound. The bound is met if margin > half_width, and missed if
/// margin < -(half_width + lost_share / 2) or a sample is NaN. Otherwise, or with fewer than two
/// samples, the comparison is inconclusive.
///
/// `lost_share` is the fraction of the runs' time lost to other processes. It widens the interval
/// because load is a systematic bias, which more samples do not remove.
BoundComparison compare_to_bound(const std::vector<double>& samples, const Bound& bound,
                                 double lost_share = 0);

struct ConfidenceInterval {
  std::optional<double> low;
  std::optional<double> high;
};

/// Returns the interval of compare_to_bound(), in the unit of `samples`. An end is omitted if a
/// sample on that side was clamped.
ConfidenceInterval compute_confidence_interval(const std::vector<double>& samples,
                                               const Bound& bound);

}  // namespace clinic
