// Parsing of cgroup limits, and the judge's use of them.
#include <gmock/gmock.h>

#include <csignal>

#include "harness/judge/launcher.hpp"
#include "harness/judge/machine.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

/// Runs find-limits on a mock root. The keys of `files` are relative to /sys/fs/cgroup.
std::string run_find_limits(const std::string& groups,
                            const std::map<std::string, std::string>& files) {
  const TemporaryDirectory root;
  fs::create_directories(root.path() / "proc/self");
  write_file(root.path() / "proc/self/cgroup", groups);
  for (const auto& [name, content] : files) {
    const fs::path file = root.path() / "sys/fs/cgroup" / name;
    fs::create_directories(file.parent_path());
    write_file(file, content + '\n');
  }
  Command command{{CLINIC_SOURCE_DIR "/environment/find-limits", root.path()}};
  command.environment["OMP_NUM_THREADS"] = "77";
  return run_command(command, Seconds(30)).output;
}

std::string format_expected_limits(int memory) {
  return fmt::format("{} {}\n", get_allowed_cores().size(), memory);
}

TEST(Limits, DefaultToTheAffinityMask) {
  EXPECT_EQ(run_find_limits("", {}), format_expected_limits(0));
  EXPECT_EQ(run_find_limits("0::/\n", {{"cpu.max", "max 100000"}, {"memory.max", "max"}}),
            format_expected_limits(0));
  EXPECT_EQ(run_find_limits("4:memory:/\n1:cpu,cpuacct:/\n",
                            {{"cpu/cpu.cfs_quota_us", "-1"},
                             {"cpu/cpu.cfs_period_us", "100000"},
                             {"memory/memory.limit_in_bytes", "9223372036854771712"}}),
            format_expected_limits(0));
}

TEST(Limits, RoundCpuQuotaToWholeCoresWithinAffinity) {
  EXPECT_EQ(run_find_limits("0::/\n", {{"cpu.max", "50000 100000"}}), "1 0\n");
  EXPECT_EQ(run_find_limits("0::/\n", {{"cpu.max", "190000 100000"}}), "1 0\n");
  EXPECT_EQ(run_find_limits("0::/\n", {{"cpu.max", "900000000 100000"}}),
            format_expected_limits(0));
}

TEST(Limits, UseTheMinimumOverAncestorCgroups) {
  EXPECT_EQ(run_find_limits("0::/a job/step\n", {{"memory.max", "4294967296"},
                                                 {"a job/memory.max", "536870912"},
                                                 {"a job/step/memory.max", "max"},
                                                 {"another/memory.max", "1048576"}}),
            format_expected_limits(512));
}

TEST(Limits, ReadCgroupV1FromTheMountRoot) {
  EXPECT_EQ(run_find_limits("4:memory:/docker/1f\n3:cpuset:/docker/1f\n1:cpu,cpuacct:/docker/1f\n",
                            {{"cpu/cpu.cfs_quota_us", "100000"},
                             {"cpu/cpu.cfs_period_us", "100000"},
                             {"memory/memory.limit_in_bytes", "805306368"}}),
            "1 768\n");
}

TEST(Limits, RejectLabThatExceedsContainerMemory) {
  const LabSpec lab{.id = "50-own", .memory_limit = 2000};
  EXPECT_NO_THROW(require_memory({}, lab));
  EXPECT_NO_THROW(require_memory({.memory_limit = 2400}, lab));
  EXPECT_ERROR(require_memory({.memory_limit = 2048}, lab), "limit is 2048 MiB");
}

TEST(Limits, OomKillWithinTheLabLimitIsAHostError) {
  const auto make_killed_exit = [](Mebibytes peak, bool by_kernel) {
    return ProcessExit{.signal = SIGKILL, .peak_memory = peak, .was_oom_killed = by_kernel};
  };
  EXPECT_ERROR(throw_if_host_out_of_memory(make_killed_exit(300, true), 580), "ran out of memory");
  EXPECT_NO_THROW(throw_if_host_out_of_memory(make_killed_exit(700, true), 580));
  EXPECT_NO_THROW(throw_if_host_out_of_memory(make_killed_exit(300, false), 580));
  EXPECT_FALSE(
      run_command({{"sh", "-c", "kill -KILL $$"}}, Seconds(30)).exit.value().was_oom_killed);
}

}  // namespace
}  // namespace clinic
