#include "harness/report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/report/formatting.hpp"
#include "harness/report/plot.hpp"
#include "harness/results/decide.hpp"

namespace clinic {
namespace {

constexpr size_t kStatusAndLabelWidth = 54;
constexpr size_t kReasonIndent = 16;
constexpr size_t kMaxOutputLines = 40;

std::string render_verdict(Status verdict, Palette palette) {
  if (verdict == Status::kPass) return palette(get_text_style(verdict), "PASS");
  return palette(get_text_style(verdict), verdict == Status::kFail ? "FAIL" : "INCONCLUSIVE");
}

std::string render_heading(const LabSpec& lab, Palette palette) {
  return fmt::format("\n{}\n", palette(TextStyle::kBold, fmt::format("{}: {}", lab.id, lab.title)));
}

std::string render_check(const CheckResult& check, Palette palette) {
  const CheckSpec& spec = check.spec;
  const bool is_boolean_result = check.measured && is_boolean_check(spec);
  const std::string status = fmt::format("{:<6}", format_status(check));
  // A long status narrows the label column, so that the measured values stay aligned.
  const size_t label_width = kStatusAndLabelWidth - status.size();
  const std::string text =
      fmt::format("  {} {:<6} {:<{}}{:>14}{}\n", palette(get_text_style(check.status), status),
                  to_string(spec.kind), spec.quantity.label, label_width, format_measured(check),
                  is_boolean_result ? "" : "  " + format_target(spec));
  const std::string statistics =
      check.status == Status::kInconclusive ? format_sample_statistics(check) : "";
  return text + wrap_text(statistics + " " + check.reason, kReasonIndent);
}

template <typename FindRows>
std::string render_plots(const LabSpec& lab, const FindRows& find_rows) {
  std::string text;
  for (const PlotSpec& spec : lab.plots) text += render_plot(spec, find_rows(spec));
  return text.empty() ? text : '\n' + text;
}

/// Returns the checks and plots for `device`.
std::string render_device_results(const LabResult& result, Device device, Palette palette) {
  std::string text;
  for (const CheckResult& check : result.checks) {
    if (check.spec.device == device && should_show_check(check, result))
      text += render_check(check, palette);
  }
  if (text.empty()) return text;
  std::vector<Trace> traces = result.traces;
  std::erase_if(traces, [&](const Trace& trace) { return trace.device != device; });
  return text + render_plots(result.lab.on(device),
                             [&](const PlotSpec& spec) { return get_plot_rows(spec, traces); });
}

std::string render_notes(const std::vector<std::string>& notes) {
  std::string text;
  for (const std::string& note : notes) text += '\n' + wrap_text(note, 2);
  return text;
}

std::string format_score_note(const LabResult& result) {
  if (!result.lab.graded) return "";
  if (has_failed_gate(result.checks)) return " Targets count only if every gate passes.";
  if (result.verdict == Status::kInconclusive) return " This score is not final.";
  const auto excluded_count = std::ranges::count_if(result.checks, [](const CheckResult& check) {
    return check.status == Status::kNotApplicable && check.spec.kind != CheckKind::kGate;
  });
  if (excluded_count == 0) return "";
  return fmt::format(
      " {} not apply here, so the other targets share all the points.",
      excluded_count == 1 ? "One target does" : fmt::format("{} targets do", excluded_count));
}

using Columns = std::vector<std::pair<std::string, const Observation*>>;

std::string render_figures(const LabSpec& lab, const std::string& sweep_knob,
                           const Columns& columns) {
  if (lab.figures.empty()) return "";
  // A sweep has many columns, so each figure's unit is printed once, in its label.
  const bool is_compact = !sweep_knob.empty();
  const auto format_row = [&](const std::string& label, const auto& format_cell) {
    std::string line = fmt::format("  {:<{}}", label, is_compact ? 54 : 50);
    for (const auto& column : columns)
      line += fmt::format("{:>{}}", format_cell(column), is_compact ? 9 : 16);
    return line + '\n';
  };
  std::string text = '\n' + format_row(sweep_knob, [](const auto& column) { return column.first; });
  for (Quantity figure : lab.figures) {
    if (figure.name == sweep_knob) continue;
    if (is_compact && figure.unit.size() > 1) figure.label += ", " + std::exchange(figure.unit, "");
    text += format_row(figure.label,
                       [&](const auto& column) { return format_figure(figure, *column.second); });
  }
  return text;
}

std::string render_figures_and_plots(const LabObservations& observed) {
  Columns columns;
  for (const Observation& observation : observed.observations)
    columns.emplace_back(to_string(observation.variant), &observation);
  const bool shows_sweep = columns.empty();
  for (const auto& [value, observation] : observed.sweep.points) {
    if (shows_sweep) columns.emplace_back(std::to_string(value), &observation);
  }
  const auto find_rows = [&](const PlotSpec& spec) {
    std::vector<PlotRow> rows;
    for (const auto& [name, observation] : columns) {
      for (PlotRow& row : get_plot_rows(spec, observation->traces)) {
        if (shows_sweep) row.name = name;
        rows.push_back(std::move(row));
      }
    }
    return rows;
  };
  return render_figures(observed.lab, shows_sweep ? observed.sweep.knob : "", columns) +
         render_plots(observed.lab, find_rows);
}

}  // namespace

std::string render_run_context(const Machine& machine, const RunOptions& options, Palette palette) {
  return palette(TextStyle::kDim, format_run_context(machine, options)) + '\n';
}

std::string render_result(const LabResult& result, Palette palette) {
  std::string text = render_heading(result.lab, palette) + '\n' +
                     render_device_results(result, Device::kCpu, palette);
  if (const std::string gpu = render_device_results(result, Device::kCuda, palette); !gpu.empty()) {
    text += fmt::format("\n  {}\n\n{}", palette(TextStyle::kBold, "On the GPU"), gpu);
  }
  if (!result.output.empty()) text += '\n' + format_excerpt(result.output, kMaxOutputLines);
  text += render_notes(result.notes);
  return text + fmt::format("\n  {}: {}, checked in {:.1f} s.{}\n",
                            render_verdict(result.verdict, palette), format_score(result),
                            result.elapsed.count(), format_score_note(result));
}

std::string render_summary(const std::vector<LabResult>& results, Palette palette) {
  std::string text = "\n";
  double score = 0;
  double max_score = 0;
  for (const LabResult& result : results) {
    text += fmt::format("{:<24}{:>5g} / {:<4g}{}\n", result.lab.id, result.score, result.max_score,
                        render_verdict(result.verdict, palette));
    score += result.score;
    max_score += result.max_score;
  }
  return text + fmt::format("{:<24}{:>5g} / {:g}\n", "total", score, max_score);
}

std::string render_observations(const LabObservations& observed,
                                const std::optional<Recording>& recording, Palette palette) {
  std::string text = render_heading(observed.lab, palette) + wrap_text(observed.lab.symptom, 2) +
                     render_figures_and_plots(observed) + render_notes(observed.notes);
  if (!recording) return text;
  return text + '\n' + palette(TextStyle::kBold, wrap_text(format_recording_title(*recording), 2)) +
         render_figures_and_plots(recording->observed);
}

}  // namespace clinic
