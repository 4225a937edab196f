// Renders per-step series as sparklines.
#pragma once

#include <string>
#include <vector>

#include "harness/results/result.hpp"

namespace clinic {

/// Returns at most `max_length` values. A longer series is split into equal bins, each reduced to
/// its median, or to its maximum if that exceeds 25 times the median and so indicates a stall. A
/// shorter series has each value repeated `max_length / values.size()` times.
std::vector<double> resample_series(const std::vector<double>& values, size_t max_length);

/// Returns one block character per value, on a scale from 0 to `max_value`.
std::string render_sparkline(const std::vector<double>& values, double max_value);

struct PlotRow {
  Variant variant;
  std::string name;
  std::vector<double> values;
};

/// Returns a row, named after its variant, for each of `traces` that has the series of `plot`.
std::vector<PlotRow> get_plot_rows(const PlotSpec& plot, const std::vector<Trace>& traces);

/// Rows of unequal length are plotted against the percentage of the run, not the step number.
bool have_equal_lengths(const std::vector<PlotRow>& rows);
constexpr const char* kRunPercentAxisLabel = "Run progress (%)";

/// Returns `rows` on a common scale above an x axis, or an empty string if `rows` is empty.
std::string render_plot(const PlotSpec& spec, const std::vector<PlotRow>& rows);

}  // namespace clinic
