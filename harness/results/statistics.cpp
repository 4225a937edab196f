#include "harness/results/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace clinic {
namespace {

/// Samples are clamped to within this factor of the bound. Otherwise the variance of two samples
/// that are both far from the bound could leave it undecided, and one outlier could outweigh many
/// samples.
constexpr double kClampFactor = 2;

/// A lower limit on the standard deviation, because a few samples can agree by chance.
constexpr double kMinDeviation = 0.05;

/// Returns the one-sided 95% quantile of Student's t. Beyond the table, the last value is
/// conservative.
double get_t_quantile(size_t degrees_of_freedom) {
  constexpr std::array kQuantiles = {6.314, 2.920, 2.353, 2.132, 2.015,
                                     1.943, 1.895, 1.860, 1.833, 1.812};
  return kQuantiles[std::min(degrees_of_freedom, kQuantiles.size()) - 1];
}

bool has_nan(const std::vector<double>& samples) {
  return std::ranges::any_of(samples, [](double x) { return std::isnan(x); });
}

/// A confidence interval for the mean of log(sample / bound).
struct LogRatioEstimate {
  double mean;
  double half_width;
};

LogRatioEstimate estimate_log_ratio(const std::vector<double>& samples, const Bound& bound) {
  std::vector<double> logs;
  logs.reserve(samples.size());
  for (const double sample : samples) {
    logs.push_back(std::log(std::clamp(sample / bound.value, 1 / kClampFactor, kClampFactor)));
  }
  const auto count = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
  double squares = 0;
  for (const double each : logs) squares += (each - mean) * (each - mean);
  const double deviation = std::max(std::sqrt(squares / (count - 1)), kMinDeviation);
  return {mean, get_t_quantile(logs.size() - 1) * deviation / std::sqrt(count)};
}

}  // namespace

BoundComparison compare_to_bound(const std::vector<double>& samples, const Bound& bound,
                                 double lost_share) {
  if (has_nan(samples)) return BoundComparison::kMissed;
  if (samples.size() < 2) return BoundComparison::kInconclusive;
  const auto [mean, half_width] = estimate_log_ratio(samples, bound);
  const double margin = bound.is_upper ? -mean : mean;
  if (margin > half_width) return BoundComparison::kMet;
  return margin < -half_width - lost_share / 2 ? BoundComparison::kMissed
                                               : BoundComparison::kInconclusive;
}

ConfidenceInterval compute_confidence_interval(const std::vector<double>& samples,
                                               const Bound& bound) {
  if (has_nan(samples) || samples.size() < 2) return {};
  const auto [mean, half_width] = estimate_log_ratio(samples, bound);
  const auto [min_sample, max_sample] = std::ranges::minmax(samples);
  ConfidenceInterval interval;
  if (min_sample >= bound.value / kClampFactor)
    interval.low = bound.value * std::exp(mean - half_width);
  if (max_sample <= bound.value * kClampFactor)
    interval.high = bound.value * std::exp(mean + half_width);
  return interval;
}

}  // namespace clinic
