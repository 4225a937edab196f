// Tests the command under QEMU (Debian's qemu-user-static). Its child processes run natively.
#include "harness/judge/emulation.hpp"

#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class SlowEmulation : public ClinicTest {
 protected:
  SlowEmulation() { command_prefix_ = {"qemu-x86_64-static"}; }
};

TEST_F(SlowEmulation, SkipsTimedTargetsWithWarningAndJudgesOthers) {
  EXPECT_EQ(find_emulator(), "");
  const Outcome outcome = run_with_json({"check", "4", "--solution", "--seed", kSeed});
  EXPECT_EQ(outcome.exit_status, 0);
  EXPECT_EQ(outcome.result.at("machine").at("emulator"), "QEMU");
  EXPECT_THAT(outcome.list_checks_with_status("not_applicable"), testing::ElementsAre("speed_up"));
  EXPECT_THAT(outcome.get_lab().at("notes").dump(), HasSubstr("will still be graded"));
  expect_targets_missed(run_with_json({"check", "4", "--starter", "--seed", kSeed}));
}

TEST_F(SlowEmulation, LabWithOnlyTimedTargetsDoesNotPass) {
  EXPECT_EQ(run_with_json({"check", "2", "--starter"}).exit_status, 3);
}

TEST_F(SlowEmulation, RejectsUntrustedCheck) {
  const Outcome outcome = run_clinic({"check", "6", "--untrusted"});
  EXPECT_EQ(outcome.exit_status, 2);
  EXPECT_THAT(outcome.output, ContainsRegex("emulated by QEMU"));
}

}  // namespace
}  // namespace clinic
