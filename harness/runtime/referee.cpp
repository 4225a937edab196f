#include "harness/runtime/referee.hpp"

#include "harness/contract/lab_spec.hpp"
#include "harness/probes/gpu_activity_probe.hpp"

namespace clinic {

const RunRecord& Referee::run(const std::string& name) const {
  const auto found = trial_.runs.find(name);
  if (found == trial_.runs.end()) throw Error("trial '{}' has no run '{}'", trial_.name, name);
  return found->second;
}

Evidence Referee::evidence(const std::string& run_name) const {
  return Evidence(run(run_name).evidence_directory);
}

void Referee::report(const std::string& name, double value, const std::string& note) {
  measurements_.push_back({name, value, note});
}

void Referee::report(const std::string& name, const Measure& measure, const std::string& run_name) {
  report(name, measure.of(run(run_name)));
}

void Referee::report_ratio(const std::string& name, const Measure& measure, const RunPair& runs) {
  const double exercise_value = measure.of(run(runs.exercise));
  const double starter_value = measure.of(run(runs.starter));
  report(name, exercise_value / starter_value,
         fmt::format("Yours is {0:.3g} {2}, and the starter's {1:.3g} {2}.", exercise_value,
                     starter_value, measure.unit));
}

void Referee::report_speed_up(const std::string& name, const Measure& measure,
                              const RunPair& runs) {
  report_ratio(name, measure, runs);
  measurements_.back().value = 1 / measurements_.back().value.value();
}

void Referee::mark_verified(const Evidence& evidence, int64_t first, int64_t end) {
  verified_steps_[evidence.directory()].emplace(first, end);
}

void Referee::report_unverified_steps(const std::vector<RunSpec>& runs) {
  for (const RunSpec& spec : runs) {
    const RunRecord& record = run(spec.name);
    if (spec.is_baseline || !record.failure.empty()) continue;
    int64_t first_unverified_step = 0;
    for (const auto& [first, end] : verified_steps_[record.evidence_directory]) {
      if (first <= first_unverified_step)
        first_unverified_step = std::max(first_unverified_step, end);
    }
    if (first_unverified_step >= std::ssize(record.series.at(kStepSeries))) continue;
    cannot_tell(
        kUnverifiedSteps,
        fmt::format("The referee of the trial '{}' does not verify step {} of the run '{}'.",
                    trial_.name, first_unverified_step, spec.name));
  }
}

bool Referee::is_gpu_activity_missing() const {
  return std::ranges::any_of(trial_.runs, [](const auto& named_run) {
    return named_run.second.series.contains(kGpuActivityMissing);
  });
}

void Referee::report_gpu_activity() {
  if (is_gpu_activity_missing()) {
    caution(kGpuActivityMissingReason);
    for (const char* name : {kGpuBusy, kGpuLaunches, kGpuWaits})
      cannot_tell(name, kGpuActivityMissingReason);
    return;
  }
  for (const auto& [name, record] : trial_.runs) {
    for (const char* found : {kGpuBusy, kGpuLaunches, kGpuWaits}) {
      if (record.series.contains(found)) report(found, record.series.at(found).at(0));
    }
  }
}

void Referee::cannot_tell(const std::string& name, const std::string& reason) {
  measurements_.push_back({name, std::nullopt, reason});
}

}  // namespace clinic
