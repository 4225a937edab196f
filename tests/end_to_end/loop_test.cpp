// Tests the student's workflow. Most tests use lab 00, which is the fastest to check.
#include <fcntl.h>
#include <sys/stat.h>

#include "datasets/mirror.hpp"
#include "platform/archive.hpp"
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kWarmUpLab = "00-warm-up";
constexpr const char* kGradedLab = "06-hidden-syncs";

std::string read_solution(const char* lab) {
  return read_file(get_source_directory() / "solutions" / lab / "solution.cpp");
}

class Workflow : public ClinicTest {
 protected:
  /// Checks lab 00's solution with a hook whose `body` is at line 3, and returns the output.
  std::string check_with_hook(const std::string& body) const {
    write_file(get_exercise_path(kWarmUpLab),
               "#include \"lab.hpp\"\nvoid lab::before_tensors() {\n" + body + "\n}\n" +
                   read_solution(kWarmUpLab));
    return run_with_json({"check", "0"}).output;
  }
};

TEST_F(Workflow, ProgressesFromEmptyWorkDirectoryToNextLab) {
  EXPECT_THAT(run_clinic({}).output, ContainsRegex("passed 0 of.*./clinic start 0"));
  run_clinic({"start", "0"});
  EXPECT_THAT(run_clinic({"hint"}).output,
              AllOf(HasSubstr("Hint 1 of 3"), Not(HasSubstr("Hint 2"))));
  EXPECT_THAT(run_clinic({"hint"}).output,
              AllOf(HasSubstr("Hint 2 of 3"), Not(HasSubstr("Hint 3"))));
  const Outcome unrevealed = run_clinic({"solution"});
  EXPECT_EQ(unrevealed.exit_status, 2);
  EXPECT_THAT(unrevealed.output, Not(HasSubstr("clone")));
  EXPECT_THAT(run_clinic({"solution", "--reveal"}).output,
              ContainsRegex("\n\\+[^\n]*clone.*The mechanism"));

  EXPECT_EQ(run_clinic({"check", "0", "--solution"}).exit_status, 0);
  EXPECT_THAT(run_clinic({"list"}).output, ContainsRegex("> 00-warm-up +not checked"));
  write_file(get_exercise_path(kWarmUpLab), read_solution(kWarmUpLab));
  EXPECT_EQ(run_clinic({"check", "0"}).exit_status, 0);
  EXPECT_THAT(run_clinic({"list"}).output,
              ContainsRegex("00-warm-up +passed.*> 01-denormals +not started"));

  EXPECT_THAT(run_clinic({"reset", "0"}).output, HasSubstr("exercise.cpp.backup-1"));
  EXPECT_EQ(read_file(get_exercise_path(kWarmUpLab).string() + ".backup-1"),
            read_solution(kWarmUpLab));
  EXPECT_EQ(run_clinic({"solution"}).exit_status, 0);
}

TEST_F(Workflow, UnpackedSubmissionPasses) {
  run_clinic({"start", "0", "6"});
  write_file(get_exercise_path(kGradedLab).parent_path() / "fix.hpp", read_solution(kGradedLab));
  write_file(get_exercise_path(kGradedLab), "#include \"fix.hpp\"\n");
  EXPECT_THAT(
      run_clinic({"submit"}).output,
      ContainsRegex(
          "01-denormals +not started.*06-hidden-syncs +not checked; answers.md lacks 1, 2, 3"));
  unpack_archive(get_path("my work/submission.zip"), get_path("handed in"));
  EXPECT_FALSE(fs::exists(get_path("handed in") / kWarmUpLab));
  EXPECT_EQ(run_with_json({"check", "6", "--work", "handed in"}).exit_status, 0);
}

TEST_F(Workflow, OutputOptionsDoNotOverwriteExercise) {
  run_clinic({"start", "6"});
  write_file(get_exercise_path(kGradedLab), "mine");
  fs::create_symlink(get_exercise_path(kGradedLab), get_path("link.zip"));
  const std::string exercise_path = get_exercise_path(kGradedLab);
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{"check", "6", "--json", exercise_path},
                                             {"run", "6", "--trace", exercise_path},
                                             {"report", "--out", exercise_path},
                                             {"submit", "--out", exercise_path},
                                             {"submit", "--out", "link.zip"}}) {
    EXPECT_EQ(run_clinic(arguments).exit_status, 2) << arguments[0];
  }
  EXPECT_EQ(read_file(exercise_path), "mine");
}

TEST_F(Workflow, CompilerErrorStartsAtExerciseLine) {
  write_file(get_exercise_path(kWarmUpLab),
             "#include \"lab.hpp\"\n\nvoid f(torch::Tensor x) { "
             "std::make_unique<torch::optim::Adam>(x); }\n");
  const std::string output = run_with_json({"check", "0"}).get_lab().at("output");
  EXPECT_THAT(output, testing::StartsWith("my work/00-warm-up/exercise.cpp:3:"));
  EXPECT_LE(split_lines(output).size(), 10);
}

TEST_F(Workflow, ExplainsUnnamedGuard) {
  EXPECT_THAT(check_with_hook("torch::NoGradGuard();"), HasSubstr("a guard with no name"));
}

TEST_F(Workflow, ExplainsSingleQuotedString) {
  EXPECT_THAT(check_with_hook("std::filesystem::path() / 'data';"), HasSubstr("double quotes"));
}

TEST_F(Workflow, ReportsMessageAndLineOfException) {
  const std::string output = check_with_hook("torch::ones(2).view({3});");
  EXPECT_THAT(output, HasSubstr("is invalid for input of size 2"));
  if (CLINIC_HAS_LINES) {  // GCC builds have no line numbers.
    EXPECT_THAT(output, HasSubstr("It was thrown at exercise.cpp:3\n"));
  }
}

TEST_F(Workflow, ExplainsCopyOfMoveOnlyType) {
  if (!CLINIC_HAS_LINES) GTEST_SKIP() << "GCC has a different diagnostic";
  EXPECT_THAT(
      check_with_hook("std::vector<std::future<int>> all; std::future<int> f; all.push_back(f);"),
      HasSubstr("cannot be copied"));
}

class SlowWorkflow : public Workflow {};

TEST_F(SlowWorkflow, ReportPlotsLabEvenIfAnotherFailsToCompile) {
  write_file(get_exercise_path(kGradedLab), read_solution(kGradedLab));
  write_file(get_exercise_path(kWarmUpLab), "#error <b>bold</b>\n");
  EXPECT_EQ(run_with_json({"report", "0", "6"}).exit_status, 0);
  const std::string page = read_file(get_path("my work/report.html"));
  EXPECT_THAT(page, AllOf(HasSubstr("&lt;b&gt;bold"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(
      page,
      ContainsRegex("class=\"limit\" x1.*class=\"starter\"><polyline.*class=\"yours\"><polyline"));
  EXPECT_THAT(page, ContainsRegex("samples from.*at most 1.04x"));
  EXPECT_THAT(page, Not(ContainsRegex("<script|<link|src=|url\\(|@import|https?:")));
}

TEST_F(Workflow, UsesColorOnlyOnTerminalWithoutNoColor) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  ASSERT_EQ(::unlockpt(terminal.get()), 0);
  const Descriptor terminal_peer(::open(::ptsname(terminal.get()), O_RDWR | O_NOCTTY));
  const auto run_list_on_terminal = [&] {
    Command list = make_command({"list"});
    list.arguments.insert(list.arguments.begin(),
                          {"sh", "-c", R"("$@" >"$0")", ::ptsname(terminal.get())});
    run_command(list, Seconds(60));
    std::string text(4096, '\0');
    return text.substr(0, ::read(terminal.get(), text.data(), text.size()));
  };
  environment_["TERM"] = "xterm";
  environment_.erase("NO_COLOR");
  EXPECT_THAT(run_clinic({"list"}).output, Not(HasSubstr("\033")));
  EXPECT_THAT(run_list_on_terminal(), HasSubstr("\033"));
  environment_["NO_COLOR"] = "1";
  EXPECT_THAT(run_list_on_terminal(), AllOf(HasSubstr("not started"), Not(HasSubstr("\033"))));
}

TEST_F(Workflow, DataFetchRejectsChecksumMismatch) {
  environment_["CLINIC_HOME"] = get_path("home");
  Mirror mirror;
  mirror.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"cifar-10-binary.tar.gz", "other"}}),
                 {});
  EXPECT_THAT(run_clinic({"data", "fetch", "CIFAR10", "--mirror", mirror.url()}).output,
              HasSubstr("is not the published file"));
  EXPECT_THAT(run_clinic({"data", "list"}).output, HasSubstr("fetch cifar-10 downloads 170 MB"));
  EXPECT_EQ(run_clinic({"data", "verify", "cifar-10"}).exit_status, 1);
  EXPECT_THAT(run_clinic({"check", "1", "--dataset", "cifar-10"}).output,
              HasSubstr("./clinic data fetch cifar-10"));
}

class Watch : public ClinicTest {
 protected:
  Watch() {
    ::mkfifo(get_path("keys").c_str(), 0600);
    stdin_fifo_ = Descriptor(::open(get_path("keys").c_str(), O_RDWR | O_CLOEXEC));
    Command watch = make_command({"watch"});
    watch.arguments.insert(watch.arguments.begin(), {"sh", "-c", R"(exec "$@" <keys)", "sh"});
    process_.emplace(watch);
  }

  /// Waits up to 120 s for `text` to appear in the output after the previous match.
  testing::AssertionResult wait_for_output(const std::string& text) {
    const auto deadline = Clock::now() + Seconds(120);
    while (Clock::now() < deadline && !process_.value().poll(Milliseconds(20))) {
      if (const size_t match_offset = process_.value().output().find(text, output_offset_);
          match_offset != std::string::npos) {
        output_offset_ = match_offset + text.size();
        return testing::AssertionSuccess();
      }
    }
    return testing::AssertionFailure() << process_.value().output();
  }

  void press_key(char key) const { ASSERT_EQ(::write(stdin_fifo_.get(), &key, 1), 1); }

  /// Writes `code` and restores the modification time, as on a mount that does not update it.
  void save_exercise(const std::string& code) const {
    const auto modification_time = fs::last_write_time(get_exercise_path(kWarmUpLab));
    write_file(get_exercise_path(kWarmUpLab), code);
    fs::last_write_time(get_exercise_path(kWarmUpLab), modification_time);
  }

  Descriptor stdin_fifo_;
  std::optional<Process> process_;
  size_t output_offset_ = 0;
};

TEST_F(Watch, CancelsStaleCheckOnSaveAndHandlesKeys) {
  ASSERT_TRUE(wait_for_output("FAIL: "));
  press_key('h');
  ASSERT_TRUE(wait_for_output("Hint 1 of 3"));
  save_exercise(read_solution(kWarmUpLab) +
                "void lab::before_tensors() { for (volatile int i = 0;;) i = 1; }");
  ASSERT_TRUE(wait_for_output("seed"));
  save_exercise(read_solution(kWarmUpLab));
  ASSERT_TRUE(wait_for_output("cancelled"));
  ASSERT_TRUE(wait_for_output("PASS: "));
  ASSERT_TRUE(wait_for_output("n next lab"));
  press_key('n');
  ASSERT_TRUE(wait_for_output("01-denormals/exercise.cpp"));
  ASSERT_TRUE(wait_for_output("seed"));
  press_key('q');
  EXPECT_FALSE(wait_for_output("anything more"));
  EXPECT_TRUE(process_.value().poll(Milliseconds(0)).value().succeeded());
  EXPECT_TRUE(fs::is_empty(get_path("tmp")));
  EXPECT_FALSE(has_running_processes());
}

}  // namespace
}  // namespace clinic
