// The referee reads a trial's runs and reports metrics. It runs in the starter's program.
#pragma once

#include <set>
#include <string>

#include "harness/contract/run_record.hpp"
#include "harness/runtime/evidence.hpp"
#include "harness/runtime/measure.hpp"

namespace clinic {

/// The names of two runs to compare.
struct RunPair {
  std::string exercise = "exercise";
  std::string starter = "starter";
};

class Referee {
 public:
  explicit Referee(TrialRecord trial) : trial_(std::move(trial)) {}

  const std::string& get_trial_name() const { return trial_.name; }
  /// Returns the latest run called `name` in this trial or an earlier one. Throws Error if none is.
  const RunRecord& run(const std::string& name) const;
  Evidence evidence(const std::string& run_name) const;

  /// Reports one sample of the metric `name`. `note` is shown if the metric violates its bound.
  void report(const std::string& name, double value, const std::string& note = "");
  /// Reports `measure` of the run `run_name`.
  void report(const std::string& name, const Measure& measure,
              const std::string& run_name = "exercise");
  /// Reports the ratio exercise / starter of `measure`, with both values in the note.
  void report_ratio(const std::string& name, const Measure& measure, const RunPair& runs = {});
  /// Reports the inverse ratio, starter / exercise.
  void report_speed_up(const std::string& name, const Measure& measure, const RunPair& runs = {});
  /// Makes the check on `name` inconclusive.
  void cannot_tell(const std::string& name, const std::string& reason);
  /// Reports a warning that is shown regardless of the verdict.
  void caution(const std::string& note) { cannot_tell(kCaution, note); }
  /// Marks steps [first, end) of the run that saved `evidence` as verified against the starter. The
  /// default is all steps. The built-in comparisons call this themselves.
  void mark_verified(const Evidence& evidence, int64_t first = 0, int64_t end = INT64_MAX);
  /// Reports kUnverifiedSteps for each non-baseline run in `runs` that has an unverified step.
  void report_unverified_steps(const std::vector<RunSpec>& runs);
  /// Returns whether CUPTI recorded nothing in a run with the probe "gpu_activity".
  bool is_gpu_activity_missing() const;
  /// Reports the measurements of the probe "gpu_activity" from each run that used it.
  void report_gpu_activity();
  const std::vector<Measurement>& get_measurements() const { return measurements_; }

 private:
  TrialRecord trial_;
  std::vector<Measurement> measurements_;
  /// The half-open ranges of verified steps, by evidence directory.
  std::map<std::string, std::set<std::pair<int64_t, int64_t>>> verified_steps_;
};

}  // namespace clinic
