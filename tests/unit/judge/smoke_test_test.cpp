// How doctor locates a failure of the GPU smoke test, with a shell script as the lab program.
#include "harness/judge/smoke_test.hpp"

#include "harness/contract/protocol.hpp"
#include "harness/report/doctor_text.hpp"
#include "harness/sandbox/sandbox.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class SmokeTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto problem = find_sandbox_problem()) GTEST_SKIP() << *problem;
    write_file(outside_file_, "content\n");
  }

  /// Runs the step "context", and then the step "cuBLAS", which consists of `command`.
  SmokeTestResult run_script(const std::string& command) const {
    const fs::path program = scratch_.path() / "starter";
    write_file(program, fmt::format("#!/bin/bash\necho '{0}context'\necho '{0}cuBLAS'\n{1}\n",
                                    kSmokeStepTag, command));
    fs::permissions(program, fs::perms::owner_all);
    return run_smoke_test({.device = Device::kCuda}, program, SandboxMode::kFull);
  }

  TemporaryDirectory scratch_;
  const fs::path outside_file_ = scratch_.path() / "outside";
};

TEST_F(SmokeTest, ListsEveryStepOfAPass) {
  const SmokeTestResult result = run_script("true");
  EXPECT_THAT(result.passed_steps, ElementsAre("context", "cuBLAS"));
  EXPECT_FALSE(result.failure.has_value());
}

TEST_F(SmokeTest, NamesAStepThatFailsWithoutTheSandboxToo) {
  const SmokeTestResult result = run_script("echo out of memory; exit 1");
  EXPECT_THAT(result.passed_steps, ElementsAre("context"));
  EXPECT_EQ(result.failure.value().step, "cuBLAS");
  EXPECT_EQ(result.failure.value().cause, "out of memory");
  EXPECT_FALSE(result.failure.value().passes_without_sandbox);
}

TEST_F(SmokeTest, NamesTheRefusedPath) {
  const SmokeTestResult result = run_script(fmt::format("read -r _ <'{}'", outside_file_.string()));
  EXPECT_TRUE(result.failure.value().passes_without_sandbox);
  EXPECT_THAT(result.failure.value().denials, Contains("openat " + outside_file_.string()));
  const Machine machine{
      .cpu = "CPU", .system = "Linux", .versions = {{"libtorch", ""}, {"compiler", ""}}};
  EXPECT_THAT(render_doctor_result({.machine = machine, .gpu = "GPU", .smoke_test = result}, {}),
              ContainsRegex("context +Passed.*cuBLAS +FAILED.*Denied +openat"));
}

TEST_F(SmokeTest, NamesTheRefusedSystemCall) {
  const SmokeTestResult result = run_script("kill -0 $PPID");
  EXPECT_THAT(result.failure.value().denials, Contains(HasSubstr("kill")));
}

}  // namespace
}  // namespace clinic
