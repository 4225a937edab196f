// Builds a run's phase records from its marks and the kernel's counters at each mark.
#pragma once

#include <optional>

#include "harness/contract/run_record.hpp"
#include "platform/process_stats.hpp"

namespace clinic {

/// The judge's measurements of a program that is blocked at a mark.
struct ProcessSnapshot {
  Seconds clock;
  MemoryUsage memory_usage;
  CpuTimes cpu;
  Seconds judge_cpu;  ///< Mostly the mirror's threads.
  /// The judge's CPU time for this snapshot, which is excluded from the next phase. Wall time would
  /// grow with any threads that the program left running.
  Seconds snapshot_time{0};
};

/// Returns the marks that a run of `lab` may send, in order. Empty if `lab` lists no phases.
std::vector<std::string> list_expected_marks(const LabSpec& lab);

class PhaseLog {
 public:
  explicit PhaseLog(std::vector<std::string> expected) : expected_(std::move(expected)) {}

  /// Ends the current phase and begins the next. Throws Error if `mark` is out of order or its
  /// clock is inconsistent with `now`.
  void add(const PhaseMark& mark, const ProcessSnapshot& now);
  /// Throws Error unless the marks reached the end, and the steps in `series` fit between them.
  void require_complete(const Series& series) const;

  const std::vector<PhaseRecord>& phases() const { return phases_; }

 private:
  void require_expected(const std::string& phase);
  void end_phase(const ProcessSnapshot& phase_start, const ProcessSnapshot& now);

  std::vector<std::string> expected_;
  size_t next_expected_ = 0;
  std::vector<PhaseRecord> phases_;
  std::optional<ProcessSnapshot> last_;
  bool ended_ = false;
  bool exercise_has_threads_ = false;
};

/// A program's resource usage at its first mark, which should precede all of the exercise's code.
struct StartupUsage {
  Mebibytes resident = 0;
  Seconds cpu{0};
  bool has_cuda = false;
};

/// An exercise can run code before the first mark. Charges the first phase of `run` with the memory
/// and CPU time by which `subject_usage` exceeds `starter_usage`, beyond a tolerance.
void charge_early_work(RunRecord& run, const StartupUsage& subject_usage,
                       const StartupUsage& starter_usage);

}  // namespace clinic
