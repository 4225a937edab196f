// Supervises one lab program from the judge's process: acknowledges its marks and enforces its
// limits.
#pragma once

#include <memory>
#include <optional>

#include "harness/judge/phase_log.hpp"
#include "platform/process.hpp"

namespace clinic {

/// The interval between limit checks. Marks are acknowledged immediately regardless.
constexpr Milliseconds kPollInterval{25};

struct RunLimits {
  Seconds time;
  Mebibytes memory;  ///< Above the resident size at the first mark.
  Mebibytes file = 256;
  Mebibytes written = 1024;
  Seconds idle{10};  ///< The longest time without CPU use.
  int threads = 1024;
};

class Monitor {
 public:
  Monitor(const Command& command, const RunLimits& limits, std::vector<std::string> marks = {});

  /// Processes the program's messages for at most `timeout`. Returns false once the run has ended.
  bool poll(Milliseconds timeout);
  /// Resumes the program if it is paused. If `should_pause`, it pauses at its next mark.
  void set_pause_at_next_mark(bool should_pause);
  bool is_paused() const { return is_paused_; }
  /// Kills the program, and records `failure`.
  void stop(const std::string& failure);
  /// Records a failure unless the run sent the end mark and its series. Not for the referee.
  void require_complete_run();

  /// Returns the limit on the program's resident memory.
  Mebibytes get_memory_limit() const;

  const RunRecord& record() const { return record_; }
  /// Empty until the first mark.
  const std::optional<StartupUsage>& get_startup_usage() const { return startup_usage_; }
  const std::optional<ProcessExit>& exit() const { return exit_; }
  const std::string& output() const { return output_; }
  const std::vector<Measurement>& get_measurements() const { return measurements_; }
  const std::optional<ValidationError>& get_validation_error() const { return validation_error_; }

 private:
  void receive(const PhaseMark& mark);
  void receive(const Series& series) { record_.series = series; }
  void receive(const Measurement& measurement) { measurements_.push_back(measurement); }
  void receive(const ValidationError& validation_error) { validation_error_ = validation_error; }
  /// If the kernel reports no peak (gVisor), uses the maximum of the sampled and self-reported
  /// values.
  std::optional<MemoryUsage> read_memory_usage_with_peak();
  void enforce_resource_limits();
  void enforce_timeouts();
  [[noreturn]] void abort_run(const std::string& reason);
  std::string format_exit_failure(const ProcessExit& exit) const;

  RunLimits limits_;
  Mebibytes observed_peak_ = 0;
  PhaseLog log_;
  std::unique_ptr<Process> process_;  ///< Null once the run has ended.
  RunRecord record_;
  std::optional<StartupUsage> startup_usage_;
  std::optional<ProcessExit> exit_;
  std::string output_;
  std::vector<Measurement> measurements_;
  std::optional<ValidationError> validation_error_;

  bool should_pause_ = false;
  bool is_paused_ = false;
  Clock::time_point last_poll_time_ = Clock::now();
  Seconds monitored_time_{0};  ///< Excludes time in which the judge was suspended.
  Seconds last_busy_{0};
  Seconds cpu_when_last_busy_{0};
};

}  // namespace clinic
