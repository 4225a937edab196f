#include "harness/results/decide.hpp"

#include <gmock/gmock.h>

#include "harness/judge/machine.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

CheckSpec make_check_at_most_one(CheckKind kind, int points = 0) {
  return {.quantity = {"x"}, .kind = kind, .bound = {true, 1}, .points = points, .advice = "Look."};
}

LabResult decide_statuses(const std::vector<std::pair<int, Status>>& points_and_statuses) {
  LabResult result;
  for (const auto& [points, status] : points_and_statuses) {
    result.checks.push_back(
        {make_check_at_most_one(points == 0 ? CheckKind::kGate : CheckKind::kEffect, points),
         status});
  }
  decide_lab(result);
  return result;
}

TEST(DecideLab, IsInconclusiveWithoutApplicableTargets) {
  EXPECT_EQ(decide_statuses({{0, Status::kPass}, {5, Status::kNotApplicable}}).verdict,
            Status::kInconclusive);
}

TEST(DecideCheck, ExactCheckFailsOnAnyMissedSample) {
  const auto result = decide_check(make_check_at_most_one(CheckKind::kGate),
                                   {{"x", 0.5, "Fine."}, {"x", 2, "Step 7."}, {"other", 9}});
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.measured, 2);
  EXPECT_EQ(result.reason, "Step 7. Look.");
}

TEST(DecideCheck, TheExplanationIsThatOfTheValueShown) {
  const auto result =
      decide_check(make_check_at_most_one(CheckKind::kGate),
                   {{"x", 2, "It is 2."}, {"x", 5, "It is 5."}, {"x", 3, "It is 3."}});
  EXPECT_EQ(result.measured, 5);
  EXPECT_EQ(result.reason, "It is 5. Look.");
}

CheckResult decide_noisy(const std::vector<Measurement>& measurements) {
  CheckSpec check = make_check_at_most_one(CheckKind::kEffect, 1);
  check.noisy = true;
  return decide_check(check, measurements);
}

TEST(DecideCheck, AnInconclusiveResultNamesTheValueAndTheTarget) {
  const auto result = decide_noisy({{"x", 0.99}, {"x", 0.99}});
  EXPECT_EQ(result.status, Status::kInconclusive);
  EXPECT_THAT(result.reason,
              HasSubstr("The measured 0.99 is too close to the target of at most 1"));
}

TEST(DecideCheck, ReportsRangeOfHighVarianceSamples) {
  EXPECT_THAT(decide_noisy({{"x", 0.1}, {"x", 9}}).reason,
              HasSubstr("single runs gave from 0.1 to 9"));
}

TEST(DecideCheck, OnlyANarrowPassIsExplained) {
  const auto narrow = decide_noisy(std::vector<Measurement>(12, {"x", 0.93}));
  EXPECT_EQ(narrow.status, Status::kPass);
  EXPECT_THAT(narrow.reason, HasSubstr("0.93 only narrowly meets the target of at most 1"));
  EXPECT_EQ(decide_noisy({{"x", 0.5}, {"x", 0.5}}).reason, "");
}

TEST(DecideCheck, TheBoundItselfPassesAndNanDoesNot) {
  EXPECT_EQ(decide_check(make_check_at_most_one(CheckKind::kGate), {{"x", 1}}).status,
            Status::kPass);
  EXPECT_EQ(decide_check(make_check_at_most_one(CheckKind::kGate), {{"x", NAN}}).status,
            Status::kFail);
}

TEST(DecideCheck, MissingMeasurementIsInconclusive) {
  const auto result = decide_check(make_check_at_most_one(CheckKind::kGate), {});
  EXPECT_EQ(result.status, Status::kInconclusive);
  EXPECT_TRUE(result.needs_more_samples);
}

TEST(DecideCheck, MeasurementWithoutValueIsInconclusive) {
  const auto result =
      decide_check(make_check_at_most_one(CheckKind::kGate), {{"x", {}, "Near chance."}});
  EXPECT_EQ(result.status, Status::kInconclusive);
  EXPECT_EQ(result.reason, "Near chance.");
  EXPECT_FALSE(result.needs_more_samples);
}

LabResult decide_with_gpu(double on_cpu, double on_gpu, bool provisional) {
  LabResult result;
  result.checks = {decide_check(make_check_at_most_one(CheckKind::kEffect, 10), {{"x", on_cpu}})};
  for (CheckSpec check :
       {make_check_at_most_one(CheckKind::kGate), make_check_at_most_one(CheckKind::kEffect, 10)}) {
    check.device = Device::kCuda;
    check.provisional = provisional;
    result.checks.push_back(
        decide_check(check, {{"x", check.points > 0 || provisional ? on_gpu : 0}}));
  }
  decide_lab(result);
  return result;
}

TEST(DecideLab, ProvisionalGpuChecksChangeNoGrade) {
  EXPECT_EQ(decide_with_gpu(0, 2, true).verdict, Status::kPass);
  EXPECT_EQ(decide_with_gpu(0, 2, true).score, 10);
  EXPECT_EQ(decide_with_gpu(2, 0, true).verdict, Status::kFail);
  EXPECT_EQ(decide_with_gpu(2, 0, true).score, 0);
  EXPECT_THAT(decide_with_gpu(0, 2, true).checks.back().reason, HasSubstr("missed. Look."));
}

TEST(DecideLab, FailedGpuGateIsIgnoredOnceNoGpuTargetApplies) {
  LabResult result = decide_with_gpu(0, 0, false);
  result.checks[1].status = Status::kFail;
  decide_lab(result);
  EXPECT_EQ(result.score, 0);
  result.checks[2].status = Status::kNotApplicable;  // As when a course leaves the target out.
  decide_lab(result);
  EXPECT_EQ(result.score, 10);
}

TEST(DecideLab, OtherGpuTargetsShareTheLabsPoints) {
  const LabResult result = decide_with_gpu(0, 2, false);
  EXPECT_EQ(result.verdict, Status::kFail);
  EXPECT_EQ(result.score, 5);
  EXPECT_EQ(result.max_score, 10);
}

TEST(DecideCheck, AProvisionalTargetIsMeasuredOnceAndDecidesNothing) {
  CheckSpec check = make_check_at_most_one(CheckKind::kEffect, 4);
  check.provisional = true;
  EXPECT_TRUE(decide_check(check, {}).needs_more_samples);
  const auto result = decide_check(check, {{"x", 5}});
  EXPECT_EQ(result.status, Status::kNotApplicable);
  EXPECT_EQ(result.measured, 5);
  EXPECT_FALSE(result.needs_more_samples);
}

TEST(DecideCheck, OnlyTheMachinesProbeExemptsATarget) {
  CheckSpec check = make_check_at_most_one(CheckKind::kEffect, 4);
  check.precondition = {"subnormal_penalty", 0.01, "Hidden."};
  EXPECT_EQ(find_exemption(check), std::nullopt);
  check.precondition->minimum = 1e6;
  const auto result = decide_check(check, {}, find_exemption(check));
  EXPECT_EQ(result.status, Status::kNotApplicable);
  EXPECT_THAT(result.reason, HasSubstr("to multiply"));
  EXPECT_FALSE(result.needs_more_samples);
}

TEST(DecideLab, EachTargetEarnsItsPointsIfGatesPass) {
  const auto result = decide_statuses({{0, Status::kPass}, {6, Status::kPass}, {4, Status::kFail}});
  EXPECT_EQ(result.verdict, Status::kFail);
  EXPECT_EQ(result.score, 6);
  EXPECT_EQ(result.max_score, 10);
}

TEST(DecideLab, ScoreIsZeroUnlessGatesPass) {
  EXPECT_EQ(decide_statuses({{0, Status::kFail}, {10, Status::kPass}}).score, 0);
  const auto inconclusive = decide_statuses({{0, Status::kInconclusive}, {10, Status::kPass}});
  EXPECT_EQ(inconclusive.score, 0);
  EXPECT_EQ(inconclusive.verdict, Status::kInconclusive);
}

TEST(DecideLab, CanEarnPointsWhileATargetIsMetOrInconclusive) {
  EXPECT_FALSE(can_earn_points(
      decide_statuses({{0, Status::kInconclusive}, {6, Status::kFail}, {4, Status::kNotApplicable}})
          .checks));
  EXPECT_TRUE(
      can_earn_points(decide_statuses({{6, Status::kFail}, {4, Status::kInconclusive}}).checks));
  EXPECT_TRUE(can_earn_points(decide_statuses({{6, Status::kFail}, {4, Status::kPass}}).checks));
}

TEST(DecideLab, TargetsThatApplyShareAllThePoints) {
  const auto result =
      decide_statuses({{0, Status::kPass}, {6, Status::kPass}, {4, Status::kNotApplicable}});
  EXPECT_EQ(result.verdict, Status::kPass);
  EXPECT_EQ(result.score, 10);
  EXPECT_EQ(
      decide_statuses({{3, Status::kPass}, {3, Status::kFail}, {4, Status::kNotApplicable}}).score,
      5);
}

}  // namespace
}  // namespace clinic
