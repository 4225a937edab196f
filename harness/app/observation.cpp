#include "harness/app/observation.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "harness/contract/subject_failure.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxSweepValues = 16;

SweepSpec parse_sweep_values(const std::string& text, const LabSpec& lab) {
  const size_t equals_index = text.find('=');
  SweepSpec sweep{text.substr(0, equals_index)};
  lab.resolve_knobs({{sweep.knob, 1}});
  if (equals_index == std::string::npos && lab.sweep && lab.sweep->knob == sweep.knob)
    return *lab.sweep;
  try {
    for (const auto value :
         std::views::split(text.substr(std::min(equals_index, text.size() - 1) + 1), ',')) {
      const std::string assignment = sweep.knob + '=' + std::string(value.begin(), value.end());
      sweep.values.push_back(parse_knobs({assignment}).at(sweep.knob));
    }
  } catch (const Error&) {
    sweep.values.clear();
  }
  if (sweep.values.empty() || sweep.values.size() > kMaxSweepValues) {
    throw Error("--sweep takes a knob and up to {} whole numbers, such as {}=1,2,4, not '{}'",
                kMaxSweepValues, sweep.knob, text);
  }
  return sweep;
}

}  // namespace

LabObservations observe_subjects(LabSession& session, PreparedLab& lab,
                                 const std::vector<Programs>& subjects,
                                 const fs::path& trace_file) {
  LabFixture& fixture = lab.fixtures.back();
  LabObservations observed{fixture.lab()};
  for (const Programs& subject : subjects) {
    TrialRunner runner(fixture, subject, session.options().run_options,
                       session.make_progress_sink(lab.spec.id, to_string(subject.variant)));
    observed.observations.push_back(observe_lab(fixture.lab(), runner, subject.variant));
    if (!trace_file.empty())
      write_result_file(trace_file, runner.record_timeline(fixture.lab().trial(kObserveTrial)));
  }
  observed.notes = find_exemptions(fixture.lab());
  return observed;
}

void run_sweep(LabSession& session, PreparedLab& lab, const Programs& subject,
               const SweepSpec& sweep, LabObservations& observed) {
  LabFixture& fixture = lab.fixtures.back();
  observed.sweep.knob = sweep.knob;
  for (const int64_t value : sweep.values) {
    RunOptions run_options = session.options().run_options;
    run_options.knobs[sweep.knob] = value;
    const std::string assignment = fmt::format("{}={}", sweep.knob, value);
    TrialRunner runner(fixture, subject, run_options,
                       session.make_progress_sink(lab.spec.id, assignment));
    Observation& point =
        observed.sweep.points.emplace_back(value, Observation{subject.variant}).second;
    try {
      point = observe_lab(fixture.lab(), runner, subject.variant);
    } catch (const SubjectFailure& failure) {
      observed.notes.push_back(fmt::format("With {}: {}", assignment, failure.what()));
    }
  }
}

void run_default_sweep(LabSession& session, PreparedLab& lab, const Programs& subject,
                       LabObservations& observed) {
  if (const auto sweep = observed.lab.sweep) run_sweep(session, lab, subject, *sweep, observed);
}

SweepSpec parse_sweep(const std::string& text, const LabSpec& lab) {
  SweepSpec sweep = parse_sweep_values(text, lab);
  for (const int64_t value : sweep.values) require_settable_knobs(lab, {{sweep.knob, value}});
  return sweep;
}

void require_settable_knobs(const LabSpec& lab, const Knobs& overrides) {
  lab.resolve_knobs(overrides);
  for (const auto& [name, value] : overrides) {
    if (!lab.get_adjustable_knobs().contains(name)) {
      throw Error("{} sets the knob '{}' itself; you can change {}", lab.id, name,
                  fmt::join(std::views::keys(lab.get_adjustable_knobs()), ", "));
    }
  }
}

}  // namespace clinic
