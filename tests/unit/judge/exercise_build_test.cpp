// The compiler is mocked by shell scripts.
#include "harness/judge/exercise_build.hpp"

#include "harness/contract/subject_failure.hpp"
#include "harness/sandbox/sandbox.hpp"
#include "platform/files.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ElementsAre;

TEST(ExerciseBuild, WritesNothingIntoTheBuildTree) {
  const BuildCommands commands =
      retarget_commands({{"c++", "-Werror", "-MF", "s.d", "-o", "s.o", "-c", "starter.cpp"},
                         {"c++", "w.o", "s.o", "-o", "starter"}},
                        "/my work/e.cpp", "/scratch/p");
  EXPECT_THAT(commands.compile, ElementsAre("c++", "-MF", "/scratch/p.d", "-o", "/scratch/p.o",
                                            "-c", "/my work/e.cpp"));
  EXPECT_THAT(commands.link, ElementsAre("c++", "w.o", "/scratch/p.o", "-o", "/scratch/p"));
}

/// `script` runs for the exercise, and `starter_script` for the starter.
void build_with_mock_compiler(const std::string& script,
                              const std::string& starter_script = "true") {
  const TemporaryDirectory scratch;
  fs::create_directory(scratch.path() / "out");
  std::string arguments;
  write_file(scratch.path() / "starter.cpp", "// the starter");
  for (const std::string& argument :
       std::vector<std::string>{"-MF", "d", "-o", "o", "-c", scratch.path() / "starter.cpp"})
    arguments += argument + '\0';
  write_file(scratch.path() / "compiler",
             fmt::format("#!/bin/sh\nif grep -qs 'the starter' \"${{4%/*}}/sources/exercise.cpp\"; "
                         "then {}; else {}; fi",
                         starter_script, script));
  fs::permissions(scratch.path() / "compiler", fs::perms::owner_all);
  const std::string command = (scratch.path() / "compiler").string() + '\0' + arguments;
  for (const char* file : {"compile.args", "link.args"}) write_file(scratch.path() / file, command);
  ExerciseBuilder builder(scratch.path(), scratch.path() / "starter",
                          scratch.path() / "out/program",
                          choose_sandbox(TrustLevel::kSelf).sandbox_mode);
  builder.policy.cpu_seconds = 1;
  builder.policy.heap_bytes = uint64_t{64} << 20;
  builder.build(scratch.path() / "out/exercise.cpp");
}

TEST(ExerciseBuild, EnforcesCompileTimeout) {
  EXPECT_NO_THROW(build_with_mock_compiler("true"));
  EXPECT_ERROR(build_with_mock_compiler("while :; do :; done"), "took over 1 s");
  EXPECT_ERROR(build_with_mock_compiler("while :; do echo error; done"), "took over 1 s");
  EXPECT_ERROR(build_with_mock_compiler("sleep 100"), "took over 1 s");
}

TEST(ExerciseBuild, EnforcesCompilerMemoryLimit) {
  EXPECT_NO_THROW(build_with_mock_compiler("dd if=/dev/null bs=1M"));
  EXPECT_THROW(build_with_mock_compiler("echo | dd bs=100M"), SubjectFailure);
}

TEST(ExerciseBuild, StarterBuildFailureIsAHostError) {
  EXPECT_THROW(build_with_mock_compiler("false"), SubjectFailure);
  EXPECT_ERROR(build_with_mock_compiler("false", "echo no such header; false"),
               "even the starter does not build");
}

}  // namespace
}  // namespace clinic
