#include "harness/results/statistics.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "harness/contract/quantile.hpp"

namespace clinic {
namespace {

constexpr Bound kAtLeastThree{.is_upper = false, .value = 3};
constexpr Bound kAtMostTwo{.is_upper = true, .value = 2};

TEST(Statistics, OneSampleIsInconclusive) {
  EXPECT_EQ(compare_to_bound({100}, kAtLeastThree), BoundComparison::kInconclusive);
}

TEST(Statistics, TwoSamplesDecideAWideMargin) {
  EXPECT_EQ(compare_to_bound({5.71, 5.87}, kAtLeastThree), BoundComparison::kMet);
  EXPECT_EQ(compare_to_bound({0.98, 1.01}, kAtLeastThree), BoundComparison::kMissed);
  EXPECT_EQ(compare_to_bound({52, 9}, kAtMostTwo), BoundComparison::kMissed);
  EXPECT_EQ(compare_to_bound({0, -0.5}, kAtMostTwo), BoundComparison::kMet);
}

TEST(Statistics, ZeroVarianceNearTheBoundNeedsMoreSamples) {
  EXPECT_EQ(compare_to_bound({3.3, 3.3}, kAtLeastThree), BoundComparison::kInconclusive);
  EXPECT_EQ(compare_to_bound({3.3, 3.3, 3.3}, kAtLeastThree), BoundComparison::kMet);
}

TEST(Statistics, OutlierDelaysButDoesNotChangeTheDecision) {
  EXPECT_EQ(compare_to_bound({1.1, 40}, kAtMostTwo), BoundComparison::kInconclusive);
  EXPECT_EQ(compare_to_bound({1.1, 40, 1.1, 1.1, 1.1, 1.1, 1.1, 1.1}, kAtMostTwo),
            BoundComparison::kMet);
}

TEST(Statistics, NarrowMissUnderLoadIsInconclusive) {
  const std::vector<double> narrow(10, 2.6);
  EXPECT_EQ(compare_to_bound(narrow, kAtLeastThree), BoundComparison::kMissed);
  EXPECT_EQ(compare_to_bound(narrow, kAtLeastThree, 0.5), BoundComparison::kInconclusive);
  EXPECT_EQ(compare_to_bound({1, 1}, kAtLeastThree, 0.5), BoundComparison::kMissed);
}

TEST(Statistics, NanMisses) {
  EXPECT_EQ(compare_to_bound({9, NAN}, kAtLeastThree), BoundComparison::kMissed);
}

// Early stopping can invalidate a confidence interval, so this samples sequentially like the judge.
TEST(Statistics, EarlyStoppingHasNoFalseMissAtTheDesignMargin) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> noise(0, 0.15);
  int inconclusive = 0;
  for (int check = 0; check < 10'000; ++check) {
    std::vector<double> samples;
    BoundComparison comparison = BoundComparison::kInconclusive;
    while (comparison == BoundComparison::kInconclusive && samples.size() < 6) {
      samples.push_back(1.4 * kAtLeastThree.value * noise(random));
      comparison = compare_to_bound(samples, kAtLeastThree);
    }
    ASSERT_NE(comparison, BoundComparison::kMissed);
    inconclusive += comparison == BoundComparison::kInconclusive ? 1 : 0;
  }
  EXPECT_LT(inconclusive, 100);
}

RC_GTEST_PROP(Statistics, DecisionIsSymmetricInBoundDirection, ()) {
  const auto hundredths = *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 900));
  const std::vector<double> samples(hundredths.begin(), hundredths.end());
  const BoundComparison upper = compare_to_bound(samples, {true, 300});
  const BoundComparison lower = compare_to_bound(samples, {false, 300});
  RC_ASSERT((upper == BoundComparison::kMet) == (lower == BoundComparison::kMissed));
  RC_ASSERT((upper == BoundComparison::kInconclusive) == (lower == BoundComparison::kInconclusive));
  if (upper == BoundComparison::kMet) RC_ASSERT(std::ranges::min(samples) < 300);
}

TEST(Quantile, Interpolates) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_EQ(quantile({10, 0}, 0.95), 9.5);
  EXPECT_EQ(median({INFINITY}), INFINITY);
  EXPECT_TRUE(std::isnan(median({})));
}

}  // namespace
}  // namespace clinic
