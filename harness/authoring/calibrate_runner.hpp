// Measures each lab's starter and solution over several seeds, for `calibrate` and `validate`.
#pragma once

#include <map>

#include "harness/app/exit_status.hpp"
#include "harness/app/lab_session.hpp"
#include "harness/app/timing_lock.hpp"
#include "harness/authoring/calibration.hpp"

namespace clinic {

struct CalibrationOptions {
  SessionOptions session;
  std::vector<std::string> lab_names;
  int round_count = 3;
};

/// Holds the timing lock for its lifetime.
class Calibrator {
 public:
  /// Prints the machine description. `trust_level` replaces that of `options.session`.
  Calibrator(const CalibrationOptions& options, TrustLevel trust_level);

  const Machine& machine() const { return machine_; }

  /// Checks the starter and the solution once for each seed, and prints the ranges. With
  /// `uses_course_scoring`, only the course's targets count.
  Calibration measure_lab(const LabSpec& lab, bool uses_course_scoring);
  /// Returns the observation of the starter that `run` would show.
  Observation observe_starter(const LabSpec& lab) const;

  void record_verdict(const LabSpec& lab, Status verdict);
  /// Writes the JSON file, prints the labs grouped by verdict, and returns the worst verdict.
  ExitStatus print_summary(const char* pass_message, const char* fail_message) const;

 private:
  CalibrationRecords make_empty_records(const LabSpec& lab) const;
  void add_result(Calibration& calibration, LabResult result);
  void write_results() const;

  SessionOptions options_;
  std::vector<uint64_t> seeds_;
  Machine machine_ = detect_machine(options_.run_options.device);
  Palette palette_ = get_palette(stdout);
  FileLock timing_lock_ = acquire_timing_lock();
  std::vector<LabResult> results_;
  std::map<Status, std::vector<std::string>> labs_by_verdict_;
};

}  // namespace clinic
