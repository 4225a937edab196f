// The contract trial's comparison, and the referee's record of verified steps.
#include "harness/runtime/contract.hpp"

#include <torch/torch.h>

#include "platform/files.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;
using Function = std::function<torch::Tensor(const torch::Tensor&)>;

/// Compares `exercise` with the identity on matrices of 1, 3 and 7 rows.
Measurement compare_with_identity(const Function& exercise, Tolerance tolerance = {}) {
  const TemporaryDirectory directory;
  const auto run_cases = [&](Contract::Mode mode, const Function& function) {
    torch::manual_seed(1);
    Contract contract(mode, Evidence(directory.path()));
    for (const int64_t row_count : {1, 3, 7}) {
      contract.begin_case(std::to_string(row_count) + " rows");
      contract.expect_same(
          "the result", function(torch::arange(2.0 * static_cast<double>(row_count)).view({-1, 2})),
          tolerance);
      contract.expect_same("the random input", torch::rand(2));
    }
    return contract;
  };
  run_cases(Contract::Mode::kSave, exercise);
  Referee referee({});
  run_cases(Contract::Mode::kCompare, std::identity()).report(referee);
  return referee.get_measurements().at(0);
}

TEST(Contract, AcceptsEqualValuesWithDifferentStrides) {
  EXPECT_FALSE(make_non_contiguous(torch::ones({3, 2})).is_contiguous());
  EXPECT_EQ(compare_with_identity(make_non_contiguous).value, 0);
}

TEST(Contract, ReportsFirstMismatchWithBothValues) {
  const Measurement measurement =
      compare_with_identity([](const auto& x) { return x.clamp_max(4); });
  EXPECT_EQ(measurement.value, 2);
  EXPECT_EQ(
      measurement.note,
      "The smallest input that differs is 3 rows: the result at [2, 1] is 4, and the starter's 5.");
}

TEST(Contract, RejectsShapeMismatchAndNan) {
  EXPECT_THAT(compare_with_identity([](const auto& x) { return x.flatten(); }).note,
              HasSubstr("has the shape [2], and the starter's [1, 2]"));
  EXPECT_EQ(compare_with_identity([](const auto& x) { return x * NAN; }, {1, 1}).value, 3);
}

TEST(Contract, AcceptsErrorsOnlyWithinTheTolerance) {
  const Function scale = [](const auto& x) { return x * 1.001; };
  EXPECT_EQ(compare_with_identity(scale, {.relative = 0.002}).value, 0);
  EXPECT_EQ(compare_with_identity(scale, {.relative = 0.0005}).value, 3);
}

TEST(Referee, ReportsFirstUnverifiedStep) {
  const auto find_gaps = [](const std::vector<std::pair<int64_t, int64_t>>& ranges) {
    Referee referee(
        {"trial", {{"exercise", {.series = {{kStepSeries, std::vector<double>(10)}}}}}});
    for (const auto& [first, end] : ranges)
      referee.mark_verified(referee.evidence("exercise"), first, end);
    referee.report_unverified_steps({{.name = "exercise"}});
    return referee.get_measurements().empty() ? "" : referee.get_measurements().at(0).note;
  };
  EXPECT_EQ(find_gaps({{4, 10}, {0, 5}}), "");
  EXPECT_THAT(find_gaps({{0, 4}, {5, 10}}),
              HasSubstr("does not verify step 4 of the run 'exercise'"));
  EXPECT_THAT(find_gaps({{0, 9}}), HasSubstr("step 9"));
}

}  // namespace
}  // namespace clinic
