#include "harness/runtime/benchmark_report.hpp"

#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::DoubleEq;
using testing::Pair;
using testing::UnorderedElementsAre;

TEST(BenchmarkCounters, SummarizeAllStepTimes) {
  EXPECT_THAT(summarize_series({{kStepSeries, {2, 12, 1}}}),
              UnorderedElementsAre(Pair("step_ms_median", 2), Pair("step_ms_p95", DoubleEq(11)),
                                   Pair("step_ms_max", 12), Pair("step_ms_sum", 15)));
}

TEST(BenchmarkCounters, IncludePeakBeforeLastStep) {
  EXPECT_THAT(summarize_series({{"tensor_mib", {8, 64, 0}}}),
              UnorderedElementsAre(Pair("tensor_mib_mean", 24), Pair("tensor_mib_max", 64)));
}

TEST(BenchmarkCounters, OmitEmptySeries) {
  EXPECT_THAT(summarize_series({{"operators", {}}}), testing::IsEmpty());
}

}  // namespace
}  // namespace clinic
