#include "harness/report/chart.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/report/text.hpp"

namespace clinic {
namespace {

using nlohmann::json;

// In SVG viewBox units.
constexpr double kWidth = 400;
constexpr double kHeight = 230;
constexpr double kLeft = 50;
constexpr double kRight = 384;
constexpr double kTop = 12;
constexpr double kBottom = 188;
constexpr double kMinTickGap = 24;

struct Scale {
  double low;
  double high;
  double from;
  double to;
  bool is_logarithmic = false;

  double operator()(double value) const {
    const auto transform = [&](double x) { return is_logarithmic ? std::log(x) : x; };
    const double fraction =
        high > low ? (transform(value) - transform(low)) / (transform(high) - transform(low)) : 0.5;
    return std::round(10 * std::lerp(from, to, fraction)) / 10;
  }
};

json lay_out_ticks(const std::vector<double>& values, const Scale& scale, const std::string& unit) {
  json ticks = json::array();
  std::optional<double> previous;
  for (const double value : values) {
    if (value < scale.low || value > scale.high) continue;
    if (previous && std::abs(scale(value) - *previous) < kMinTickGap) continue;
    previous = scale(value);
    ticks.push_back(
        {{"at", scale(value)}, {"label", format_number(value, unit == "%" ? unit : "")}});
  }
  return ticks;
}

json lay_out_curve(const Curve& curve, const Scale& x, const Scale& y, bool has_markers) {
  std::string path;
  json marks = json::array();
  for (const Point& point : curve.points) {
    path += fmt::format("{},{} ", x(point.x), y(point.y));
    if (has_markers || curve.points.size() == 1)
      marks.push_back({{"x", x(point.x)}, {"y", y(point.y)}});
  }
  return {{"name", curve.name}, {"path", path}, {"marks", marks}};
}

}  // namespace

std::vector<double> compute_ticks(double low, double high) {
  constexpr double kMaxSteps = 5;
  constexpr double kMinSpan = 1e-12;
  const double span = high - low > kMinSpan ? high - low : 1;
  const double power = std::pow(10, std::floor(std::log10(span / kMaxSteps)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power * kMaxSteps >= span) step = factor * power;
  }
  const double first = std::floor(low / step);
  std::vector<double> ticks;
  for (int i = 0; i <= kMaxSteps + 1 && (i < 2 || ticks.back() < high); ++i) {
    ticks.push_back((first + i) * step);
  }
  return ticks;
}

json lay_out_chart(Chart chart) {
  constexpr double kMaxMagnitude = 1e30;
  std::set<double> x_values;
  std::set<double> y_values = {0, chart.limit.value_or(0)};
  for (Curve& curve : chart.curves) {
    std::erase_if(curve.points, [&](const Point& point) {
      return !(std::abs(point.y) < kMaxMagnitude) || (chart.is_sweep && !(point.x > 0));
    });
    std::ranges::sort(curve.points, {}, &Point::x);
    for (const Point& point : curve.points) {
      x_values.insert(point.x);
      y_values.insert(point.y);
    }
  }
  std::erase_if(chart.curves, [](const Curve& curve) { return curve.points.empty(); });
  if (chart.curves.empty()) return {};

  const std::vector<double> y_ticks = compute_ticks(*y_values.begin(), *y_values.rbegin());
  const Scale y{y_ticks.front(), y_ticks.back(), kBottom, kTop};
  const Scale x{chart.is_sweep ? *x_values.begin() : 0, *x_values.rbegin(), kLeft, kRight,
                chart.is_sweep};
  const std::vector<double> x_ticks =
      chart.is_sweep ? std::vector(x_values.begin(), x_values.end()) : compute_ticks(x.low, x.high);

  const bool has_unit = !chart.unit.empty() && chart.unit != "%";
  json layout = {
      {"title", has_unit ? fmt::format("{} ({})", chart.title, chart.unit) : chart.title},
      {"axis", chart.axis},
      {"frame",
       {{"width", kWidth},
        {"height", kHeight},
        {"left", kLeft},
        {"right", kRight},
        {"bottom", kBottom}}},
      {"x_ticks", lay_out_ticks(x_ticks, x, "")},
      {"y_ticks", lay_out_ticks(y_ticks, y, chart.unit)},
      {"limit", nullptr}};
  for (const Curve& curve : chart.curves) {
    layout["curves"].push_back(lay_out_curve(curve, x, y, chart.is_sweep));
  }
  if (chart.limit) {
    layout["limit"] = {{"at", y(*chart.limit)}, {"label", format_number(*chart.limit, chart.unit)}};
  }
  return layout;
}

}  // namespace clinic
