#include "harness/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/report/chart.hpp"
#include "harness/report/formatting.hpp"
#include "harness/report/plot.hpp"
#include "harness/report/templates.hpp"
#include "harness/report/text.hpp"
#include "harness/results/decide.hpp"

namespace clinic {
namespace {

using nlohmann::json;

/// A longer series is downsampled to this many points.
constexpr size_t kMaxPoints = 200;

std::string get_display_name(Variant variant) {
  return variant == Variant::kExercise ? "yours" : to_string(variant);
}

std::optional<double> find_limit(const LabObservations& observed, const std::string& name) {
  for (const CheckSpec& check : observed.lab.checks) {
    if (check.quantity.name == name) return check.bound.value;
  }
  if (observed.observations.empty()) return std::nullopt;
  return observed.observations.front().figure(name);
}

Chart make_series_chart(const LabObservations& observed, const PlotSpec& plot) {
  Chart chart{plot.quantity.label, plot.quantity.unit, plot.axis};
  if (!plot.limit.empty()) chart.limit = find_limit(observed, plot.limit);
  const std::vector<PlotRow> rows = get_plot_rows(plot, observed.traces());
  const bool has_equal_lengths = have_equal_lengths(rows);
  if (!has_equal_lengths) chart.axis = kRunPercentAxisLabel;
  for (const PlotRow& row : rows) {
    const std::vector<double> values =
        row.values.size() > kMaxPoints ? resample_series(row.values, kMaxPoints) : row.values;
    const double length = has_equal_lengths ? static_cast<double>(row.values.size()) : 100;
    Curve& curve = chart.curves.emplace_back(get_display_name(row.variant));
    for (size_t i = 0; i < values.size(); ++i) {
      curve.points.push_back(
          {length * static_cast<double>(i + 1) / static_cast<double>(values.size()), values[i]});
    }
  }
  return chart;
}

/// Each curve also includes the variant's baseline observation, if that reports the knob's value.
Chart make_sweep_chart(const LabObservations& observed, const SweepSpec& sweep,
                       const Quantity& figure) {
  const Quantity* knob = observed.lab.figure(sweep.knob);
  Chart chart{.title = figure.label,
              .unit = figure.unit,
              .axis = knob != nullptr ? knob->label : sweep.knob,
              .is_sweep = true};
  for (const Observation& baseline : observed.observations) {
    Curve& curve = chart.curves.emplace_back(get_display_name(baseline.variant));
    const auto add_point = [&](std::optional<double> x, const Observation& observation) {
      const auto y = observation.figure(figure.name);
      if (x && y && std::isfinite(*x)) curve.points.push_back({*x, *y});
    };
    add_point(baseline.figure(sweep.knob), baseline);
    for (const auto& [value, observation] : observed.sweep.points) {
      if (observation.variant == baseline.variant)
        add_point(static_cast<double>(value), observation);
    }
  }
  return chart;
}

json make_chart_data(const LabObservations& observed) {
  std::vector<Chart> charts;
  if (const auto& sweep = observed.lab.sweep; sweep && !observed.sweep.points.empty()) {
    for (const std::string& name : sweep->figures) {
      charts.push_back(make_sweep_chart(observed, *sweep, *observed.lab.figure(name)));
    }
  }
  for (const PlotSpec& plot : observed.lab.plots)
    charts.push_back(make_series_chart(observed, plot));
  json layouts = json::array();
  for (const Chart& chart : charts) {
    if (json layout = lay_out_chart(chart); !layout.is_null()) layouts.push_back(std::move(layout));
  }
  return layouts;
}

json make_bar_data(const LabObservations& observed, const BarsSpec& spec) {
  const auto get_length = [](const Observation& observation, const std::string& name) {
    const double value = observation.figure(name).value_or(0);
    return std::isfinite(value) ? std::max(value, 0.0) : 0;
  };
  double max_length = 0;
  for (const std::string& name : spec.figures) {
    for (const Observation& observation : observed.observations)
      max_length = std::max(max_length, get_length(observation, name));
  }
  json groups = json::array();
  for (const std::string& name : spec.figures) {
    const Quantity& figure = *observed.lab.figure(name);
    json bars = json::array();
    for (const Observation& observation : observed.observations) {
      bars.push_back(
          {{"name", get_display_name(observation.variant)},
           {"value", format_figure(figure, observation)},
           {"share", max_length > 0
                         ? std::round(1000 * get_length(observation, name) / max_length) / 1000
                         : 0}});
    }
    groups.push_back({{"label", figure.label}, {"bars", bars}});
  }
  return {{"title", spec.label}, {"groups", groups}};
}

json make_figure_data(const LabObservations& observed) {
  json rows = json::array();
  for (const Quantity& figure : observed.lab.figures) {
    json values = json::array();
    for (const Observation& observation : observed.observations)
      values.push_back(format_figure(figure, observation));
    rows.push_back({{"label", figure.label}, {"values", values}});
  }
  return rows;
}

json make_check_data(const CheckResult& check) {
  const CheckSpec& spec = check.spec;
  return {{"kind", to_string(spec.kind)},
          {"label", spec.quantity.label + (spec.device == Device::kCuda ? ", on the GPU" : "")},
          {"target", format_target(spec)},
          {"status", to_string(check.status)},
          {"word", format_status(check)},
          {"measured", format_measured(check)},
          {"spread", format_sample_statistics(check)},
          {"reason", check.reason}};
}

/// Returns the report's notes, except observation notes that duplicate a check's reason.
std::vector<std::string> collect_notes(const LabReport& report) {
  std::vector<std::string> notes = report.observed.notes;
  if (!report.result) return notes;
  for (const CheckResult& check : report.result->checks) std::erase(notes, check.reason);
  notes.insert(notes.end(), report.result->notes.begin(), report.result->notes.end());
  return notes;
}

}  // namespace

json make_lab_template_data(const LabReport& report) {
  const LabObservations& observed = report.observed;
  json lab = {{"id", observed.lab.id},
              {"title", observed.lab.title},
              {"symptom", observed.lab.symptom},
              {"variants", json::array()},
              {"bars", json::array()},
              {"charts", make_chart_data(observed)},
              {"figures", make_figure_data(observed)},
              {"checks", json::array()},
              {"notes", collect_notes(report)},
              {"verdict", ""},
              {"output", ""}};
  for (const Observation& observation : observed.observations)
    lab["variants"].push_back(get_display_name(observation.variant));
  for (const BarsSpec& bars : observed.lab.bars)
    lab["bars"].push_back(make_bar_data(observed, bars));
  if (!report.result) {
    for (const CheckSpec& check : observed.lab.checks) {
      const char* note = check.provisional ? kProvisionalReason : "";
      lab["checks"].push_back(make_check_data({.spec = check, .reason = note}));
    }
    return lab;
  }
  const LabResult& result = *report.result;
  for (const CheckResult& check : result.checks) {
    if (should_show_check(check, result)) lab["checks"].push_back(make_check_data(check));
  }
  lab.update({{"verdict", to_string(result.verdict)},
              {"score", format_score(result)},
              {"output", sanitise_text(result.output)}});
  return lab;
}

std::string render_html_report(const Machine& machine, const RunOptions& options,
                               const std::vector<LabReport>& labs) {
  json page = {{"setting", format_run_context(machine, options)},
               {"system", machine.system},
               {"versions", machine.versions},
               {"labs", json::array()}};
  for (const LabReport& lab : labs) {
    json& lab_data = page["labs"].emplace_back(make_lab_template_data(lab));
    lab_data["recordings"] = json::array();
    if (!lab.recording) continue;
    json& recording =
        lab_data["recordings"].emplace_back(make_lab_template_data({lab.recording->observed}));
    recording.update(
        {{"title", format_recording_title(*lab.recording)}, {"checks", json::array()}});
  }
  return render_template("page.html", page);
}

}  // namespace clinic
