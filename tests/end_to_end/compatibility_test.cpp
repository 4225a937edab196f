// Tests that the files in tests/release-0.1.0, which that release wrote, work unchanged. The class
// directory has its own test in tests/unit/grading.
#include "harness/sandbox/sandbox.hpp"
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

class FirstRelease : public ClinicTest {
 protected:
  /// Copies tests/release-0.1.0/`name` to `destination` in the test's temporary directory.
  void copy_fixture(const std::string& name, const std::string& destination) const {
    fs::create_directories(get_path(destination).parent_path());
    fs::copy(get_source_directory() / "tests/release-0.1.0" / name, get_path(destination),
             fs::copy_options::recursive);
  }
};

TEST_F(FirstRelease, WorkDirectoryKeepsCurrentLabAndHints) {
  copy_fixture("work-directory", "my work");
  const Outcome outcome = run_clinic({"hint"});
  EXPECT_EQ(outcome.exit_status, 0);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("Hint 2"), Not(HasSubstr("Hint 3"))));
}

TEST_F(FirstRelease, WorkDirectoryReportsBlankAnswers) {
  copy_fixture("work-directory", "my work");
  const Outcome outcome = run_clinic({"submit", "6"});
  EXPECT_EQ(outcome.exit_status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("2, 3"));
  EXPECT_THAT(outcome.output, Not(HasSubstr("1, 2, 3")));
}

TEST_F(FirstRelease, SubmissionEarnsFullScoreAndKeepsAnswers) {
  if (const auto problem = find_sandbox_problem()) GTEST_SKIP() << *problem;
  copy_fixture("submission.zip", "week/a.zip");
  const Outcome outcome = run_clinic({"grade", "week", "--labs", "6", "--out", "class"});
  EXPECT_EQ(outcome.exit_status, 0) << outcome.output;
  EXPECT_THAT(read_file(get_path("class/grades.csv")), HasSubstr("a,10,10,graded"));
  EXPECT_THAT(read_file(get_path("class/students/a/feedback.html")),
              HasSubstr("Kernels run asynchronously"));
}

class SlowFirstRelease : public FirstRelease {};

TEST_F(SlowFirstRelease, PrivateLabPassesValidation) {
  copy_fixture("private-labs", "private-labs");
  write_file(get_path("course.toml"), "private = ['private-labs']\n");
  environment_["CLINIC_COURSE"] = get_path("course.toml");
  EXPECT_EQ(run_with_json({"validate", "50", "--rounds", "1"}).exit_status, 0);
}

}  // namespace
}  // namespace clinic
