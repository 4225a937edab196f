// Computes the SVG coordinates of a line chart's curves and ticks, which lab.html draws.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>
#include <vector>

namespace clinic {

struct Point {
  double x = 0;
  double y = 0;
};

struct Curve {
  std::string name;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string unit;
  std::string axis;
  std::vector<Curve> curves;
  std::optional<double> limit;
  /// If true, the x axis is logarithmic, and each point has a marker and a tick.
  bool is_sweep = false;
};

/// Returns 2 to 7 equally spaced round numbers that cover the range from `low` to `high`.
std::vector<double> compute_ticks(double low, double high);

/// Returns the template data for `chart`, or JSON null if it has no finite point.
nlohmann::json lay_out_chart(Chart chart);

}  // namespace clinic
