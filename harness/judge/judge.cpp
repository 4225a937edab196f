#include "harness/judge/judge.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "harness/contract/subject_failure.hpp"
#include "harness/judge/emulation.hpp"
#include "harness/judge/load.hpp"
#include "harness/judge/machine.hpp"
#include "harness/results/decide.hpp"

namespace clinic {
namespace {

/// The sampling time for one device. A repetition that would exceed it is not started.
constexpr Seconds kTimeBudget{24};
/// These repetitions of each trial ignore kTimeBudget, so that a slow machine still gets a verdict.
constexpr int kMinRepetitions = 3;
/// More repetitions would only raise the probability of deciding a borderline value by chance.
constexpr int kMaxRepetitions = 12;
/// The budget is scaled by 1 + this * lost_share: under load, repetitions are slower and noisier.
constexpr double kBudgetScalePerLostShare = 4;

class Sampler {
 public:
  explicit Sampler(const LabSpec& lab, bool is_skipped = false) : lab_(lab) {
    for (const CheckSpec& check : lab.checks)
      exemptions_.push_back(is_skipped ? "It was skipped on request." : find_exemption(check));
  }

  std::vector<CheckResult> decide_checks() const {
    std::vector<CheckResult> results;
    results.reserve(lab_.checks.size());
    for (size_t i = 0; i < lab_.checks.size(); ++i) {
      results.push_back(
          decide_check(lab_.checks[i], measurements_, exemptions_[i], get_mean_lost_share()));
    }
    return results;
  }

  void sample(TrialRunner& runner) {
    started_ = Clock::now();
    while (const TrialSpec* trial = select_next_trial()) {
      TrialProgress& trial_progress = progress_by_trial_[trial->name];
      const auto start_time = Clock::now();
      const LoadSnapshot before = read_load_snapshot();
      const TrialRepetition outcome = runner.run_trial(*trial, trial_progress.repetition_count++);
      trial_progress.last_duration = Clock::now() - start_time;
      require_measurements(*trial, outcome.measurements);
      measurements_.insert(measurements_.end(), outcome.measurements.begin(),
                           outcome.measurements.end());
      lost_shares_.push_back(
          std::max(outcome.queued_share, compute_stalled_share(before, read_load_snapshot())));
    }
  }

  std::set<std::string> get_notes(const char* measurement_name) const {
    std::set<std::string> notes;
    for (const Measurement& measurement : measurements_) {
      if (measurement.name == measurement_name) notes.insert(measurement.note);
    }
    return notes;
  }

  double get_mean_lost_share() const {
    const auto repetition_count = static_cast<double>(std::max<size_t>(lost_shares_.size(), 1));
    return std::reduce(lost_shares_.begin(), lost_shares_.end()) / repetition_count;
  }

 private:
  struct TrialProgress {
    int repetition_count = 0;
    Seconds last_duration{0};
  };

  Seconds get_elapsed_time() const { return Clock::now() - started_; }

  const TrialSpec* select_next_trial() {
    const auto results = decide_checks();
    if (has_failed_gate(results)) return nullptr;
    for (const TrialSpec& trial : lab_.trials) {
      const auto needs_this_trial = [&](const CheckResult& check) {
        return check.needs_more_samples && check.spec.trial == trial.name;
      };
      if (std::ranges::none_of(results, needs_this_trial)) continue;
      const TrialProgress& trial_progress = progress_by_trial_[trial.name];
      const Seconds budget = kTimeBudget * (1 + kBudgetScalePerLostShare * get_mean_lost_share());
      if (trial_progress.repetition_count >=
          (can_earn_points(results) ? kMaxRepetitions : kMinRepetitions))
        continue;
      if (trial_progress.repetition_count < kMinRepetitions ||
          get_elapsed_time() + trial_progress.last_duration < budget) {
        return &trial;
      }
    }
    return nullptr;
  }

  void require_measurements(const TrialSpec& trial,
                            const std::vector<Measurement>& measurements) const {
    for (const CheckSpec& check : lab_.checks) {
      if (check.trial == trial.name &&
          std::ranges::count(measurements, check.quantity.name, &Measurement::name) == 0) {
        throw Error("{}: the referee of the trial '{}' does not report '{}'", lab_.id, trial.name,
                    check.quantity.name);
      }
    }
  }

  const LabSpec& lab_;
  Clock::time_point started_;
  std::vector<std::optional<std::string>> exemptions_;
  std::vector<Measurement> measurements_;
  std::vector<double> lost_shares_;
  std::map<std::string, TrialProgress> progress_by_trial_;
};

bool is_undecided(const CheckResult& check) {
  return check.needs_more_samples && !check.reason.empty();
}

std::string explain_noise(const LoadSnapshot& before, double lost_share) {
  const std::string disturbance = format_disturbance(before, read_load_snapshot(), lost_share);
  if (disturbance.empty()) {
    return "No other load was detected on this machine, so the result is probably near its target.";
  }
  return fmt::format(
      "This check was disturbed. {} Check again when ./clinic doctor finds it quiet.", disturbance);
}

std::string format_calibration_note(const AppliedCalibration& calibration) {
  return fmt::format("The {}'s calibration of {} ({}, libtorch {}) makes these targets count: {}.",
                     calibration.source, calibration.date, calibration.model, calibration.libtorch,
                     fmt::join(calibration.targets, ", "));
}

/// One device's part of a check.
struct DeviceCheck {
  Sampler sampler;
  CheckResult run_gate;
};

void record_failure(const SubjectFailure& failure, CheckResult& run_gate, LabResult& result) {
  run_gate = {run_gate.spec, Status::kFail, 0, {}, failure.what()};
  result.output = failure.output;
  if (failure.mentions_sandbox_denial()) {
    result.notes.emplace_back(
        "An exercise runs in a sandbox. It may read its own lab, its data and the libraries, and "
        "write "
        "only in the directories that the lab gives it: see docs/trust.md.");
  }
}

DeviceCheck& add_device(std::list<DeviceCheck>& devices, const LabSpec& lab,
                        bool is_skipped = false) {
  return devices.emplace_back(Sampler(lab, is_skipped),
                              CheckResult{make_run_gate(lab.device), Status::kPass, 1});
}

}  // namespace

LabResult judge_lab(const LabSpec& lab, std::list<LabFixture>& fixtures, const Subject& subject,
                    const RunOptions& run_options, const ProgressSink& progress) {
  const auto started = Clock::now();
  const LoadSnapshot load = read_load_snapshot();
  LabResult result{.lab = lab, .subject = subject.variant};
  std::list<DeviceCheck> devices;
  add_device(devices, lab, /*is_skipped=*/fixtures.front().lab().device != Device::kCpu);
  try {
    const Programs programs = subject.build();
    result.output = programs.warnings;
    result.is_built = true;
    result.build_time = Clock::now() - started;
    for (LabFixture& fixture : fixtures) {
      if (fixture.lab().device == Device::kCuda) add_device(devices, fixture.lab());
      if (const auto& calibration = fixture.lab().calibration) {
        result.calibrations.push_back(*calibration);
        result.notes.push_back(format_calibration_note(*calibration));
      }
      TrialRunner runner(fixture, programs, run_options, progress);
      devices.back().sampler.sample(runner);
      std::ranges::copy(runner.get_traces(), std::back_inserter(result.traces));
      if (has_failed_gate(devices.back().sampler.decide_checks())) break;
    }
  } catch (const SubjectFailure& failure) {
    record_failure(failure, devices.back().run_gate, result);
  } catch (const std::exception& error) {
    // The CPU's result stands. Whether the GPU's error matters depends on the course's targets.
    CheckResult& run_gate = devices.back().run_gate;
    if (run_gate.spec.device == Device::kCpu) throw;
    run_gate = {.spec = run_gate.spec, .reason = error.what()};
  }

  for (const auto& [sampler, run_gate] : devices) {
    result.checks.push_back(run_gate);
    std::ranges::copy(sampler.decide_checks(), std::back_inserter(result.checks));
    std::ranges::copy(sampler.get_notes(kCaution), std::back_inserter(result.notes));
    result.unverified_steps.merge(sampler.get_notes(kUnverifiedSteps));
    result.lost_share = std::max(result.lost_share, sampler.get_mean_lost_share());
  }
  decide_lab(result);
  if (has_failed_gate(result.checks)) {
    for (CheckResult& check : result.checks) {
      if (check.needs_more_samples) check.reason = "";  // A failed gate ended sampling.
    }
  }
  if (std::ranges::any_of(result.checks, is_undecided) && can_earn_points(result.checks)) {
    result.notes.push_back(explain_noise(load, result.lost_share));
  }
  if (!find_emulator().empty() && std::ranges::any_of(result.lab.checks, &CheckSpec::timed)) {
    result.notes.push_back(fmt::format(
        "This processor is emulated by {}, so no time was judged here. Those gates and targets "
        "will still be graded. To check them, use the image for your own processor "
        "(docs/docker.md).",
        find_emulator()));
  }
  result.elapsed = Clock::now() - started;
  return result;
}

Observation observe_lab(const LabSpec& lab, TrialRunner& runner, Variant variant) {
  runner.begin_observation();
  TrialRepetition outcome = runner.run_trial(lab.trial(kObserveTrial), 0);
  return {variant, std::move(outcome.measurements), runner.get_traces(),
          runner.get_latest_output()};
}

}  // namespace clinic
