// Lab programs are mocked by shell scripts, each with one failure mode.
#include "harness/judge/monitor.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/matchers.hpp"
#include "tests/shell_marks.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

std::unique_ptr<Monitor> run_monitored_script(const std::string& script,
                                              RunLimits limits = {Seconds(30), 200}) {
  auto monitor = std::make_unique<Monitor>(
      Command{{"bash", "-c", get_shell_mark_functions() + script}}, limits);
  while (monitor->poll(Milliseconds(10))) {
  }
  monitor->require_complete_run();
  return monitor;
}

TEST(Monitor, MeasuresPhasesAndPeakMemoryFromOutside) {
  const auto monitor = run_monitored_script(
      "mark init; mark train; sleep 0.2; printf -v big %20000000s; unset big; mark end; steps 200");
  const RunRecord record =
      decode_trial(encode_trial({"t", {{"r", monitor->record()}}})).runs.at("r");
  EXPECT_EQ(record.failure, "");
  EXPECT_GE(record.phase("train").seconds + record.phase("train").lost_seconds, 0.2);
  EXPECT_GT(record.get_added_peak_memory("train"), 18);
}

TEST(Monitor, PausesAtAMarkUntilResumed) {
  Monitor monitor({{"bash", "-c", get_shell_mark_functions() + "mark init; mark end"}},
                  {Seconds(30), 200});
  monitor.set_pause_at_next_mark(true);
  while (!monitor.is_paused()) ASSERT_TRUE(monitor.poll(Milliseconds(10)));
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(monitor.poll(Milliseconds(10)));
  monitor.set_pause_at_next_mark(false);
  while (monitor.poll(Milliseconds(10))) EXPECT_FALSE(monitor.is_paused());
  EXPECT_EQ(monitor.record().failure, "");
}

TEST(Monitor, ReportsEachFailureMode) {
  const auto get_failure = [](auto... arguments) {
    return run_monitored_script(arguments...)->record().failure;
  };
  EXPECT_THAT(get_failure("mark init; echo PASS; exit 0"), HasSubstr("before its last step"));
  EXPECT_THAT(get_failure("mark init; kill -ABRT $$"), HasSubstr("signal 6"));
  EXPECT_THAT(get_failure("sleep 100", RunLimits{Seconds(0.2), 200}),
              HasSubstr("time limit of 0.2 s"));
  EXPECT_THAT(get_failure("yes"), HasSubstr("output limit of 16 MiB"));
  EXPECT_THAT(
      get_failure("mark init; printf -v big %20000000s; mark end", RunLimits{Seconds(30), 10}),
      HasSubstr("memory limit of 10 MiB"));
  EXPECT_THAT(get_failure("mark init; sleep 100",
                          RunLimits{.time = Seconds(30), .memory = 200, .idle = Seconds(0.2)}),
              HasSubstr("idle timeout"));
  EXPECT_THAT(get_failure("while :; do printf %99999s >/dev/null; done",
                          RunLimits{.time = Seconds(30), .memory = 200, .written = 2}),
              HasSubstr("write limit of 2 MiB"));
  EXPECT_THAT(get_failure("echo PASS >&3; sleep 100"), HasSubstr("not a message"));
}

TEST(Protocol, DistinguishesNanFromMissingValue) {
  EXPECT_TRUE(
      std::isnan(std::get<Measurement>(decode(encode(Measurement{"x", NAN}))).value.value()));
  EXPECT_EQ(std::get<Measurement>(decode(encode(Measurement{"x", {}, "why"}))).value, std::nullopt);
  for (const char* line :
       {"", "7", "[]", R"({"mark": 1, "clock": 1})", R"({"series": {"a": ["b"]}})"}) {
    EXPECT_ERROR(decode(line), "not a message") << line;
  }
}

TEST(Protocol, RejectsDeepNesting) {
  EXPECT_ERROR(decode(R"({"objection": "", "x": [[[[1]]]]})"), "not a message");
}

RC_GTEST_PROP(Protocol, EncodesAnyTextAsOneLine, (const std::string& text)) {
  const std::string line = encode(ValidationError{text});
  RC_ASSERT(line.find('\n') == line.size() - 1);
  RC_ASSERT(std::holds_alternative<ValidationError>(decode(line)));
}

}  // namespace
}  // namespace clinic
