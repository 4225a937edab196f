#include "harness/judge/load.hpp"

#include <gmock/gmock.h>

#include "harness/judge/machine.hpp"
#include "harness/report/doctor_text.hpp"
#include "platform/process.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Load, ReportsEachSourceOfInterference) {
  const LoadSnapshot before{.programs = {{1, {"idle", Seconds(50)}}, {2, {"make", Seconds(1)}}}};
  LoadSnapshot after = before;
  after.timestamp += std::chrono::seconds(10);
  EXPECT_EQ(format_disturbance(before, after, 0.01), "");

  after.programs[2].cpu += Seconds(4);
  after.programs[3] = {"make", Seconds(5)};
  after.throttled_time = Seconds(2);
  after.steal_time = Seconds(1);
  after.io_stall_time = Seconds(4);
  EXPECT_EQ(compute_stalled_share(before, after), 0.5);
  EXPECT_THAT(format_disturbance(before, after, 0.4),
              AllOf(HasSubstr("stalled for 40% of its time"), HasSubstr("make (90% of a core)"),
                    HasSubstr("limit throttled it for 20%"), HasSubstr("steal time was 10%"),
                    HasSubstr("disk I/O for 40%"), Not(HasSubstr("idle"))));
}

TEST(Load, ReadsCpuTimeOfAnotherProcess) {
  Process busy({{"sh", "-c", "while :; do :; done"}});
  while (cpu_times(busy.id()).all_threads < Milliseconds(200)) busy.poll(Milliseconds(20));
  const LoadSnapshot::Program found = read_load_snapshot().programs.at(busy.id());
  EXPECT_EQ(found.name, "sh");
  EXPECT_GT(found.cpu, Milliseconds(150));
  EXPECT_LT(found.cpu, cpu_times(busy.id()).all_threads + Milliseconds(50));
}

TEST(DoctorResult, ReportsExemptionsSandboxModeAndLoad) {
  Machine machine = detect_machine(Device::kCpu);
  machine.sandbox_mode = SandboxMode::kPartial;
  const DoctorResult doctor_result{.machine = machine,
                                   .gpu = "none",
                                   .sandbox_fallback_reason = "no Landlock",
                                   .labs = {{"01-a", {"Hidden."}}, {"02-b"}},
                                   .noise = {0.5, 0.1, "Also running: make."}};
  EXPECT_THAT(render_doctor_result(doctor_result, {}),
              testing::ContainsRegex(
                  "Partial, because no Landlock.*01-a +Hidden.*02-b +All CPU targets.*50% "
                  "of the time.*Busy.*make"));
}

}  // namespace
}  // namespace clinic
