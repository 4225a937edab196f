#include "harness/runtime/benchmark_report.hpp"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "harness/contract/quantile.hpp"
#include "harness/runtime/judge_channel.hpp"
#include "platform/error.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

/// The judge prints its own report, and shows a program's output only to explain a failure.
class SilentReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

/// Prefers VmHWM, because getrusage() includes the peak of the process that called exec().
Mebibytes read_peak_resident_memory() {
  const Mebibytes peak = get_memory_usage(::getpid()).value_or(MemoryUsage{}).peak;
  return peak > 0 ? peak : get_own_peak_memory();
}

}  // namespace

void run_benchmark(const std::string& name, int64_t step_count, std::vector<std::string> arguments,
                   const std::function<void(benchmark::State&)>& run_repetition) {
  const auto run_checked_repetition = [&](benchmark::State& state) {
    if (state.max_iterations != step_count) {
      throw Error(
          "a --benchmark_* flag requests {} iterations, but the lab has {} steps: use --set to "
          "change the length of a run",
          state.max_iterations, step_count);
    }
    run_repetition(state);
  };
  auto* const registration = benchmark::RegisterBenchmark(name, run_checked_repetition)
                                 ->UseManualTime()
                                 ->Unit(benchmark::kMillisecond);
  if (is_judged()) {
    registration->Iterations(step_count);
  } else {
    // Iterations() would add the count to the benchmark's name. compare.py pairs results by name,
    // and the count can depend on the exercise.
    arguments.insert(arguments.begin() + 1, fmt::format("--benchmark_min_time={}x", step_count));
    registration->MeasureProcessCPUTime();
  }

  // Google Benchmark keeps argv[0] until it has reported.
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  benchmark::Initialize(&argc, argv.data());
  SilentReporter silent_reporter;
  benchmark::RunSpecifiedBenchmarks(is_judged() ? &silent_reporter : nullptr);
}

std::map<std::string, double> summarize_series(const Series& series) {
  std::map<std::string, double> counters;
  for (const auto& [name, values] : series) {
    if (values.empty()) continue;
    const double sum = std::reduce(values.begin(), values.end());
    counters[name + "_max"] = std::ranges::max(values);
    if (name == kStepSeries) {
      // The mean step time is the benchmark's own result.
      counters[name + "_median"] = median(values);
      counters[name + "_p95"] = quantile(values, 0.95);
      counters[name + "_sum"] = sum;
    } else {
      counters[name + "_mean"] = sum / static_cast<double>(values.size());
    }
  }
  return counters;
}

void set_benchmark_counters(benchmark::State& state, const Series& series) {
  for (const auto& [name, value] : summarize_series(series)) state.counters[name] = value;
  state.SetItemsProcessed(state.iterations());  // The library divides this by the manual time.
  state.counters["peak_rss_mib"] = read_peak_resident_memory();
}

}  // namespace clinic
