#include "harness/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/contract/quantile.hpp"
#include "harness/report/text.hpp"
#include "platform/files.hpp"

namespace clinic {

std::vector<double> resample_series(const std::vector<double>& values, size_t max_length) {
  constexpr double kStallRatio = 25;
  std::vector<double> resampled;
  if (values.size() <= max_length) {
    for (const double value : values)
      resampled.insert(resampled.end(), max_length / values.size(), value);
    return resampled;
  }
  const auto get_bin_start = [&](size_t column) {
    return values.begin() + static_cast<ptrdiff_t>(column * values.size() / max_length);
  };
  for (size_t column = 0; column < max_length; ++column) {
    const double bin_median = median({get_bin_start(column), get_bin_start(column + 1)});
    const double bin_max = *std::max_element(get_bin_start(column), get_bin_start(column + 1));
    resampled.push_back(bin_median > 0 && bin_max > kStallRatio * bin_median ? bin_max
                                                                             : bin_median);
  }
  return resampled;
}

std::string render_sparkline(const std::vector<double>& values, double max_value) {
  constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const double value : values) {
    const double fraction = value / max_value;
    const double level = fraction > 0 ? std::ceil(std::min(fraction, 1.0) * kBlocks.size()) - 1 : 0;
    line += kBlocks[static_cast<size_t>(level)];
  }
  return line;
}

std::vector<PlotRow> get_plot_rows(const PlotSpec& plot, const std::vector<Trace>& traces) {
  std::vector<PlotRow> rows;
  for (const Trace& trace : traces) {
    const auto values = trace.series.find(plot.quantity.name);
    if (values == trace.series.end() || values->second.empty()) continue;
    rows.push_back({trace.variant, to_string(trace.variant), values->second});
  }
  return rows;
}

bool have_equal_lengths(const std::vector<PlotRow>& rows) {
  return std::ranges::all_of(
      rows, [&](const PlotRow& row) { return row.values.size() == rows[0].values.size(); });
}

std::string render_plot(const PlotSpec& spec, const std::vector<PlotRow>& rows) {
  constexpr size_t kPlotWidth = 66;
  if (rows.empty()) return "";
  const bool has_equal_lengths = have_equal_lengths(rows);
  std::vector<std::vector<double>> resampled;
  double max_value = 0;
  for (const PlotRow& row : rows) {
    // Rows of unequal length are upsampled, so that they have the same width.
    std::vector<double> values;
    for (const double value : row.values) {
      values.insert(values.end(),
                    has_equal_lengths || row.values.size() > kPlotWidth ? 1 : kPlotWidth, value);
    }
    max_value = std::max(
        max_value, std::ranges::max(resampled.emplace_back(resample_series(values, kPlotWidth))));
  }

  const std::string& unit = spec.quantity.unit;
  std::string text = fmt::format("  {}\n", spec.quantity.label);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [low, high] = std::ranges::minmax(resampled[i]);
    text += fmt::format("    {:<9}{}{}  {} to {}\n", rows[i].name,
                        render_sparkline(resampled[i], max_value),
                        std::string(kPlotWidth - resampled[i].size(), ' '),
                        format_number(low, unit == "%" ? "%" : ""), format_number(high, unit));
  }
  const std::string end_label = has_equal_lengths ? std::to_string(rows[0].values.size()) : "100";
  return text + fmt::format("    {:<9}{}{:^{}}{}\n", "", has_equal_lengths ? 1 : 0,
                            to_lower_case(has_equal_lengths ? spec.axis : kRunPercentAxisLabel),
                            resampled[0].size() - 1 - end_label.size(), end_label);
}

}  // namespace clinic
