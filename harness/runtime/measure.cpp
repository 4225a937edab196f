#include "harness/runtime/measure.hpp"

#include <numeric>

#include "harness/contract/quantile.hpp"
#include "harness/runtime/evidence.hpp"

namespace clinic {
namespace {

const std::vector<double>& get_series_values(const RunRecord& run, const std::string& series) {
  const std::vector<double>& values = run.series.at(series);
  if (values.empty()) throw BadEvidence("a run has no values for '{}'.", series);
  return values;
}

}  // namespace

Measure seconds_in(const std::string& phase) {
  return {[=](const RunRecord& run) { return run.seconds_with_init(phase); }, "s"};
}

Measure cpu_seconds_in(const std::string& phase) {
  return {[=](const RunRecord& run) { return run.phase(phase).cpu_seconds; }, "s"};
}

Measure peak_memory(const std::string& until) {
  return {[=](const RunRecord& run) { return run.get_added_peak_memory(until); }, "MiB"};
}

Measure highest(const std::string& series, const std::string& unit) {
  return {[=](const RunRecord& run) { return quantile(get_series_values(run, series), 1); }, unit};
}

Measure mean(const std::string& series, const std::string& unit) {
  return {[=](const RunRecord& run) {
            const std::vector<double>& values = get_series_values(run, series);
            return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
          },
          unit};
}

Measure typical(const std::string& series, const std::string& unit) {
  return {[=](const RunRecord& run) { return median(get_series_values(run, series)); }, unit};
}

}  // namespace clinic
