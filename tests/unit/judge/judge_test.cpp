// The order in which the judge takes a lab's devices, with a shell script as the lab program.
#include "harness/judge/judge.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/report/terminal.hpp"
#include "harness/results/decide.hpp"
#include "harness/results/json_result.hpp"
#include "tests/shell_marks.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;

constexpr const char* kSpec = R"(revision = 1
title = "T"
symptom = "S"
data = { samples = 2, side = 8 }
knobs = { size = 1 }
trial = [{ name = "observe", runs = [{ name = "a", plot = true }] }]
check = [
  { name = "same", label = "Same", kind = "gate", trial = "observe", max = 0, advice = "A" },
  { name = "size", label = "Size", kind = "cause", trial = "observe", max = 1, points = 10, advice = "B" }]
[cuda]
check = [
  { name = "size", label = "Other", kind = "cause", trial = "observe", max = 1, points = 10, advice = "C", provisional = true }]
)";

/// As the referee it reports $same, and a size that identifies the requested device.
constexpr const char* kProgram = R"(
case "$*" in *"--device cuda"*) size=2; [[ ${0##*/} != $crashes_on_gpu ]] || exit 7 ;; *) size=1; [ "${CUDA_VISIBLE_DEVICES-unset}" = "" ] || exit 9 ;; esac
case "$*" in
  *--referee*) printf '{"reading":"%s","value":%s,"note":""}\n' same $same size $size >&3 ;;
  *) mark init; mark end; steps 0 ;;
esac
)";

/// The programs whose names match the glob `crashes_on_gpu` exit with an error there.
LabResult judge_mock_lab(int gate_value, const std::string& spec = kSpec,
                         const std::string& crashes_on_gpu = "") {
  const TemporaryDirectory directory;
  write_file(directory.path() / "lab.toml", spec);
  const Programs programs{directory.path() / "starter", directory.path() / "exercise",
                          Variant::kExercise, SandboxMode::kPartial};
  for (const fs::path& program : {programs.starter, programs.subject}) {
    write_file(program,
               fmt::format("#!/bin/bash\n{}same={} crashes_on_gpu='{}'{}",
                           get_shell_mark_functions(), gate_value, crashes_on_gpu, kProgram));
    fs::permissions(program, fs::perms::owner_all);
  }

  const LabSpec lab = read_lab_spec(directory.path());
  const RunOptions run_options{.device = Device::kCuda};
  std::list<LabFixture> fixtures;
  for (const Device device : {Device::kCpu, Device::kCuda})
    fixtures.emplace_back(lab.on(device), run_options);
  const Subject subject{Variant::kExercise, [&] { return Programs(programs); }};
  return judge_lab(lab, fixtures, subject, run_options, [](const std::string&) {});
}

TEST(Judge, KeepsMeasurementsSeparateByDevice) {
  const LabResult result = judge_mock_lab(0);
  EXPECT_EQ(result.verdict, Status::kPass);
  EXPECT_EQ(result.score, 10);
  EXPECT_THAT(render_result(result, {}),
              ContainsRegex("ok +cause +Size +1 .*On the GPU.*n/a +cause +Other +2 .*provisional"));

  const auto lab = nlohmann::json::parse(to_json({}, {}, std::vector{result})).at("labs").at(0);
  std::vector<std::string> names;
  for (const auto& check : lab.at("checks")) names.push_back(check.at("name"));
  EXPECT_THAT(names,
              ElementsAre("builds_and_runs", "same", "size", "cuda_runs_to_end", "cuda_size"));
  EXPECT_TRUE(lab.at("cuda_series").contains("exercise"));
}

TEST(Judge, ValueAtBoundIsInconclusiveAndReportsLoad) {
  const Process load({{"sha256sum", "/dev/zero"}});
  std::string spec = kSpec;
  spec.insert(spec.find("points = 10"), "noisy = true, ");
  const LabResult result = judge_mock_lab(0, spec);
  EXPECT_EQ(result.verdict, Status::kInconclusive);
  EXPECT_THAT(result.notes, ElementsAre(ContainsRegex("disturbed.*sha256sum")));
}

std::string get_spec_with_counted_gpu_target() {
  return replace_all(kSpec, ", provisional = true", "");
}

TEST(Judge, GpuCrashKeepsTheCpuScoreWhileNoGpuTargetCounts) {
  const LabResult result = judge_mock_lab(0, kSpec, "exercise");
  EXPECT_EQ(result.verdict, Status::kPass);
  EXPECT_EQ(result.score, 10);
  EXPECT_THAT(render_result(result, {}), ContainsRegex("n/a +gate +Runs to the end +no.*status 7"));
}

TEST(Judge, GpuCrashScoresZeroWhenAGpuTargetCounts) {
  const LabResult result = judge_mock_lab(0, get_spec_with_counted_gpu_target(), "exercise");
  EXPECT_EQ(result.verdict, Status::kFail);
  EXPECT_EQ(result.score, 0);
  EXPECT_EQ(find_gpu_error(result), nullptr);
}

TEST(Judge, BrokenGpuKeepsTheCpuScoreWhileNoGpuTargetCounts) {
  const LabResult result = judge_mock_lab(0, kSpec, "*");
  EXPECT_EQ(result.verdict, Status::kPass);
  EXPECT_EQ(result.score, 10);
  EXPECT_NE(find_gpu_error(result), nullptr);
}

TEST(Judge, BrokenGpuIsAHostErrorAndNoFailWhenAGpuTargetCounts) {
  const LabResult result = judge_mock_lab(0, get_spec_with_counted_gpu_target(), "*");
  EXPECT_EQ(result.verdict, Status::kInconclusive);
  ASSERT_NE(find_gpu_error(result), nullptr);
  EXPECT_THAT(find_gpu_error(result)->reason, ContainsRegex("even the starter fails"));
}

TEST(Judge, AGateThatFailsOnTheCpuEndsTheCheck) {
  const LabResult result = judge_mock_lab(1);
  EXPECT_EQ(result.verdict, Status::kFail);
  EXPECT_EQ(result.checks.back().spec.device, Device::kCpu);
}

}  // namespace
}  // namespace clinic
