#include "harness/judge/phase_log.hpp"

#include "tests/matchers.hpp"

namespace clinic {
namespace {

/// The counter increments of one phase. Times are in seconds.
struct PhaseDelta {
  double elapsed = 1;
  double queued = 0;
  double other_threads = 0;
  double mirror = 0;
  int threads = 1;
};

class Phases : public testing::Test {
 protected:
  void mark(const std::string& phase, const PhaseDelta& since_last = {}, double clock_error = 0) {
    now_.clock += Seconds(since_last.elapsed);
    now_.cpu.main_queued += Seconds(since_last.queued);
    now_.cpu.all_threads += Seconds(since_last.other_threads);
    now_.judge_cpu += Seconds(since_last.mirror);
    now_.memory_usage.threads = since_last.threads;
    log_.add({phase, now_.clock + Seconds(clock_error)}, now_);
  }

  RunRecord record() const { return {.phases = log_.phases()}; }

  PhaseLog log_{list_expected_marks({.phases = {"train", "shut-down"}})};
  ProcessSnapshot now_{};
};

TEST_F(Phases, ExcludeOnlyTimeLostToOtherProcesses) {
  mark("init");
  mark("train", {.elapsed = 4, .queued = 3});
  mark("shut-down", {.elapsed = 4, .queued = 3, .other_threads = 1, .mirror = 0.5});
  mark("end", {.elapsed = 4, .queued = 3, .other_threads = 3.5});
  EXPECT_EQ(record().phase("init").seconds, 1);
  EXPECT_EQ(record().phase("train").seconds, 2.5);
  EXPECT_EQ(record().phase("shut-down").seconds, 4);
  EXPECT_EQ(record().get_queued_fraction(), 0.75);
}

TEST_F(Phases, ExcludeSnapshotTime) {
  mark("init");
  now_.snapshot_time = Seconds(0.25);
  mark("train");
  now_.snapshot_time = Seconds(0.5);
  mark("end");
  EXPECT_EQ(record().phase("init").seconds, 1);
  EXPECT_EQ(record().phase("train").seconds, 0.75);
}

TEST_F(Phases, SetUpCountsOnlyWhileTheExercisesThreadsWork) {
  mark("init");
  mark("device start-up", {.elapsed = 1, .threads = 2});
  mark("set-up", {.elapsed = 10});
  mark("train", {.elapsed = 100, .other_threads = 0.1});
  mark("end", {.elapsed = 1000});
  EXPECT_EQ(record().seconds_with_init("train"), 1101);
}

TEST_F(Phases, DoNotChargeWorkloadThreadsToTheExercise) {
  mark("init");
  mark("set-up", {.elapsed = 1});
  mark("train", {.elapsed = 100, .other_threads = 50, .threads = 2});
  mark("end", {.elapsed = 1000});
  EXPECT_EQ(record().seconds_with_init("train"), 1001);
}

TEST_F(Phases, TolerateJudgeLatencyButRejectClockMismatch) {
  mark("init");
  EXPECT_NO_THROW(mark("set-up", {.elapsed = 5}, -4.9));
  EXPECT_ERROR(mark("train", {.elapsed = 0.01}, -0.02), "clock disagreed");
  EXPECT_ERROR(mark("shut-down", {}, 0.01), "clock disagreed");
}

TEST_F(Phases, RejectStepTimesThatExceedTheRun) {
  mark("init");
  EXPECT_ERROR(log_.require_complete({{kStepSeries, {1}}}), "before its last step");
  mark("end");
  EXPECT_NO_THROW(log_.require_complete({{kStepSeries, {400, 600}}}));
  EXPECT_ERROR(log_.require_complete({{kStepSeries, {600, 600}}}), "clock disagreed");
}

TEST(Marks, RejectDuplicateOrOutOfOrderMarks) {
  const auto accepts = [](const LabSpec& lab, const std::vector<std::string>& marks) {
    PhaseLog log(list_expected_marks(lab));
    try {
      for (const std::string& mark : marks) log.add({mark}, {});
    } catch (const Error&) {
      return false;
    }
    return true;
  };
  const LabSpec lab{.phases = {"a", "b"}};
  EXPECT_TRUE(accepts(lab, {"init", "a", "b", "end"}));
  EXPECT_FALSE(accepts(lab, {"a"}));
  EXPECT_FALSE(accepts(lab, {"init", "a", "b", "b"}));
  EXPECT_FALSE(accepts(lab, {"init", "a", "mine", "b"}));
  EXPECT_FALSE(accepts(lab, {"init", "restart", "init"}));
  EXPECT_TRUE(accepts({.allowed_variables = {"A"}, .phases = {"a"}}, {"init", "restart", "init"}));
  EXPECT_TRUE(accepts({}, {"init", "any", "end"}));
}

TEST(EarlyWork, IsChargedAboveTheStarterBaseline) {
  const auto charge_startup = [](const StartupUsage& subject_usage) {
    RunRecord run{
        .phases = {
            {.name = kInitPhase, .resident_before = subject_usage.resident, .peak_after = 400}}};
    charge_early_work(run, subject_usage, {100, Seconds(0.2)});
    return std::pair(run.phases[0].seconds, run.get_added_peak_memory(kInitPhase));
  };
  EXPECT_EQ(charge_startup({103, Seconds(0.4)}), std::pair(0.0, 297.0));
  EXPECT_EQ(charge_startup({300, Seconds(0.2)}).second, 292);
  EXPECT_NEAR(charge_startup({100, Seconds(3.5)}).first, 3, 1e-9);
  EXPECT_EQ(charge_startup({300, Seconds(1), true}), std::pair(0.0, 100.0));
}

}  // namespace
}  // namespace clinic
