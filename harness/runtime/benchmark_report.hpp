// Google Benchmark's view of a lab program: see docs/lab-programs.md. No verdict depends on it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/contract/protocol.hpp"

namespace benchmark {
class State;
}

namespace clinic {

/// Runs `run_repetition` as the benchmark `name`, with one iteration for each of `step_count`
/// steps. `arguments` is the program's command line. Under the judge, nothing is printed. Throws
/// Error if a --benchmark_* flag changes the iteration count.
void run_benchmark(const std::string& name, int64_t step_count, std::vector<std::string> arguments,
                   const std::function<void(benchmark::State&)>& run_repetition);

/// Returns the counters that summarize `series` over a run: NAME_mean and NAME_max for each series,
/// and the median, 95th percentile and sum of the step times.
std::map<std::string, double> summarize_series(const Series& series);

/// Sets the counters of a finished repetition: the summary of `series`, the throughput in steps per
/// second, and the process's peak resident memory.
void set_benchmark_counters(benchmark::State& state, const Series& series);

}  // namespace clinic
