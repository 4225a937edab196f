#include "platform/process.hpp"

#include <thread>

#include "platform/file_lock.hpp"
#include "platform/files.hpp"
#include "platform/process_stats.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

CompletedProcess run_shell(const std::string& script, Seconds timeout = Seconds(30)) {
  return run_command({{"sh", "-c", script}}, timeout);
}

TEST(Process, ReportsOutputStatusAndSignal) {
  const CompletedProcess failed = run_shell("echo out; echo err >&2; exit 4");
  EXPECT_EQ(failed.output, "out\nerr\n");
  EXPECT_EQ(failed.exit.value().describe(), "exited with status 4");
  EXPECT_THAT(run_shell("kill -SEGV $$").exit.value().describe(), HasSubstr("signal 11"));
  EXPECT_THAT(run_command({{"no-such-program"}}, Seconds(30)).output, HasSubstr("cannot start"));
}

TEST(Process, TruncatesLongOutputToHeadAndTail) {
  const std::string output = run_shell("seq 1 200000").output;
  EXPECT_LT(output.size(), 100'000);
  EXPECT_TRUE(output.starts_with("1\n2\n") && output.ends_with("\n200000\n"));
}

TEST(Process, KillsDescendantsOnExitAndTimeout) {
  for (const char* ending : {"exit 0", "wait"}) {
    const pid_t descendant =
        std::stoi(run_shell(std::string("sleep 100 & echo $!; ") + ending, Seconds(1)).output);
    for (int tries = 0; tries < 500 && get_memory_usage(descendant); ++tries) {
      std::this_thread::sleep_for(Milliseconds(10));
    }
    EXPECT_FALSE(get_memory_usage(descendant)) << ending;
  }
}

TEST(FileLock, ExcludesOtherProcessesUntilDestroyed) {
  const TemporaryDirectory directory;
  const Command attempt{{"flock", "-n", directory.path() / "lock", "true"}};
  {
    const FileLock lock(directory.path() / "lock");
    EXPECT_FALSE(run_command(attempt, Seconds(30)).succeeded());
  }
  EXPECT_TRUE(run_command(attempt, Seconds(30)).succeeded());
}

}  // namespace
}  // namespace clinic
