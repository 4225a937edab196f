// One repetition of a workload: its phases, its steps and the evidence that it saves.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "harness/contract/protocol.hpp"
#include "harness/runtime/evidence_writer.hpp"
#include "harness/runtime/gpu_tools.hpp"
#include "harness/runtime/probe_factory.hpp"
#include "harness/runtime/setup.hpp"
#include "platform/files.hpp"

namespace benchmark {
class State;
}

namespace clinic {

/// Maps a step index to the phase that begins at that step.
using PhaseStarts = std::map<int64_t, std::string>;

class Run {
 public:
  Run(const Setup& setup, benchmark::State& state);

  /// Returns the number of steps in the run.
  int64_t steps() const;
  /// Runs the measured loop, with one Google Benchmark iteration for each call of `body`. On a GPU,
  /// steps are timed with CUDA events, so that they overlap as they would without measurement. The
  /// device is synchronized before the first step and at the end of the last.
  void each_step(const PhaseStarts& phases, const std::function<void(int64_t step)>& body);
  void each_step(const std::function<void(int64_t step)>& body) { each_step({}, body); }

  /// Returns the time of each step. Valid only after each_step().
  const std::vector<double>& step_milliseconds() const { return series_.at(kStepSeries); }

  /// Synchronizes the device, ends the current phase and begins the phase `name`. The judge times
  /// phases with its own clock.
  void phase(const std::string& name);
  /// Appends `value` to the lab-defined series `series`.
  void record(const std::string& series, double value) { series_[series].push_back(value); }
  /// Sets the tensors whose values probes inspect.
  void watch(TensorSource tensors) { get_watched_tensors_ = std::move(tensors); }

  /// Appends `tensors` to the evidence `name`. Step times and probes exclude this call.
  void save(const std::string& name, const TensorSource& tensors);
  void save(const std::string& name, const Tensors& tensors);
  /// Returns the evidence of the run that this run resumes, if any.
  std::optional<Evidence> resumed() const;

  /// Returns a directory that starts empty and is deleted after the run.
  std::filesystem::path temporary_folder() const;
  /// Returns a directory that keeps the previous run's files if lab.toml sets `keeps_cache`.
  std::filesystem::path cache_folder() const;

  /// Writes pending evidence and reports the series, to the judge or else as benchmark counters.
  void finish();

 private:
  /// An interval of a step in which the lab's code ran, as opposed to the harness's.
  struct TimedInterval {
    int64_t step;
    lab::Timestamp start;
    std::optional<lab::Timestamp> end;
  };

  bool is_timing() const { return !intervals_.empty() && !intervals_.back().end; }
  void start_timer(int64_t step);
  void stop_timer();
  /// Fills the series kStepSeries from the intervals. Synchronizes with the device.
  void record_step_times();
  /// Passes Google Benchmark the time of the step whose intervals start at `first_interval`.
  void report_iteration_time(size_t first_interval, bool is_last_step);
  void synchronize_device() const;

  const Setup& setup_;
  benchmark::State& state_;
  TemporaryDirectory temporary_directory_;
  TensorSource get_watched_tensors_ = [] { return Tensors(); };
  std::vector<std::unique_ptr<Probe>> probes_;
  Series series_;
  EvidenceWriter evidence_;
  std::vector<TimedInterval> intervals_;
  std::shared_ptr<void> phase_range_;
};

}  // namespace clinic
