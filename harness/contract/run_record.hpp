// The judge's measurements of a run, which it passes to the referee.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/contract/lab_spec.hpp"
#include "harness/contract/protocol.hpp"
#include "platform/units.hpp"

namespace clinic {

/// The judge's measurements of the process between two phase marks.
struct PhaseRecord {
  std::string name;
  double seconds = 0;         ///< Wall time, excluding `lost_seconds`.
  double lost_seconds = 0;    ///< Run-queue time caused by other programs.
  double queued_seconds = 0;  ///< All run-queue time, including that caused by its own threads.
  double cpu_seconds = 0;     ///< CPU time of all threads.
  Mebibytes resident_before = 0;
  Mebibytes resident_after = 0;
  Mebibytes peak_after = 0;  ///< Peak RSS since process start.
  Mebibytes paged_in = 0;    ///< Growth of file-backed RSS, such as library code.
  /// Whether the exercise's hooks or static initialisers ran, or threads that they had started.
  bool by_exercise = false;
};

struct RunRecord {
  std::string failure;  ///< Empty if the run finished.
  Knobs knobs;
  std::vector<PhaseRecord> phases;
  int64_t bytes_served = 0;
  Series series;
  std::string evidence_directory;

  /// Throws std::out_of_range if the run has no phase called `name`.
  const PhaseRecord& phase(const std::string& name) const;
  /// The total time and RSS growth of the earlier phases in which exercise code could run.
  struct HeadStart {
    double seconds = 0;
    Mebibytes memory = 0;
  };
  HeadStart head_start(const std::string& name) const;
  /// Returns the duration of phase `name` plus its head_start(), so that moving work to an earlier
  /// phase gains nothing.
  double seconds_with_init(const std::string& name) const;
  /// Returns the fraction of the run's wall time that the main thread spent on the run queue.
  double get_queued_fraction() const;
  /// Returns the peak RSS at the end of `last_phase`, minus the RSS before any student code or data
  /// was loaded.
  Mebibytes get_added_peak_memory(const std::string& last_phase) const;
};

struct TrialRecord {
  std::string name;
  /// Keyed by run name. Includes the latest runs of earlier trials.
  std::map<std::string, RunRecord> runs;
};

std::string encode_trial(const TrialRecord& trial);
TrialRecord decode_trial(const std::string& text);

}  // namespace clinic
