// Samples system load, to report what disturbed a measurement.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "harness/results/doctor_result.hpp"
#include "platform/units.hpp"

namespace clinic {

/// A snapshot of monotonic counters.
struct LoadSnapshot {
  struct Program {
    std::string name;
    Seconds cpu;
  };

  Clock::time_point timestamp;
  /// Every other process. Its CPU time includes that of its reaped children.
  std::map<pid_t, Program> programs;
  Seconds steal_time{0};      ///< Hypervisor steal time, averaged over the cores.
  Seconds throttled_time{0};  ///< By the container's CPU limit.
  Seconds io_stall_time{0};   ///< Time in which some process was stalled on I/O.
};

LoadSnapshot read_load_snapshot();

/// Returns steal time plus I/O stall time, as a fraction of the interval from `before` to `after`.
double compute_stalled_share(const LoadSnapshot& before, const LoadSnapshot& after);

/// Returns a sentence for each source of interference from `before` to `after`, or "". `lost_share`
/// is the fraction of their time that the measured programs lost.
std::string format_disturbance(const LoadSnapshot& before, const LoadSnapshot& after,
                               double lost_share);

/// Runs a CPU-bound loop for one second, and measures its timing noise.
NoiseMeasurement measure_noise();

}  // namespace clinic
