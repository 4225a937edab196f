// Common metrics that referees compute from a run.
#pragma once

#include <functional>
#include <string>

#include "harness/contract/run_record.hpp"

namespace clinic {

/// A function that computes a metric from a run, with the metric's unit.
struct Measure {
  std::function<double(const RunRecord&)> of;
  std::string unit;
};

/// The judge's wall time for `phase`, plus the time of any exercise code that ran before training.
Measure seconds_in(const std::string& phase);
/// The judge's CPU time for `phase`, summed over all threads.
Measure cpu_seconds_in(const std::string& phase);
/// The judge's peak resident memory up to the end of the phase `until`, minus the process's
/// baseline.
Measure peak_memory(const std::string& until = kWrapUpPhase);

/// The maximum of `series`. This and the next two throw BadEvidence if the series is empty.
Measure highest(const std::string& series, const std::string& unit);
/// The arithmetic mean of `series`.
Measure mean(const std::string& series, const std::string& unit);
/// The median of `series`. It is robust to machine load, but misses work that is deferred to one
/// step.
Measure typical(const std::string& series, const std::string& unit);

}  // namespace clinic
