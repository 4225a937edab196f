// Checks that every solution, and every fix in tests/fixes, gets the expected verdict and reason.
#include <fmt/ranges.h>

#include <regex>
#include <sstream>

#include "harness/contract/lab_spec.hpp"
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::IsSupersetOf;

void expect_pass(const Outcome& outcome) {
  EXPECT_EQ(outcome.exit_status, 0);
  EXPECT_EQ(outcome.get_lab().at("verdict"), "pass");
  EXPECT_EQ(outcome.get_lab().at("score"), outcome.get_lab().at("max_score"));
}

class Lab : public ClinicTest, public testing::WithParamInterface<std::string> {};

TEST_P(Lab, SolutionPasses) {
  expect_pass(run_with_json({"check", GetParam(), "--solution", "--seed", kSeed}));
}

INSTANTIATE_TEST_SUITE_P(Each, Lab, testing::ValuesIn(list_lab_ids()), format_test_name);

/// Returns the GPU and tuned solutions, as "LAB/NAME".
std::vector<std::string> list_alternative_solutions() {
  std::vector<std::string> names;
  for (const std::string& lab : list_lab_ids()) {
    for (const fs::path& file : list_directory(get_source_directory() / "solutions" / lab)) {
      const std::string name = file.stem();
      if (name.starts_with("solution_")) names.push_back(fmt::format("{}/{}", lab, name));
    }
  }
  return names;
}

class AlternativeSolution : public Lab {};

TEST_P(AlternativeSolution, PassesOnCpu) {
  const std::string lab = fs::path(GetParam()).parent_path();
  fs::copy_file(get_source_directory() / "solutions" / (GetParam() + ".cpp"),
                get_exercise_path(lab));
  expect_pass(run_with_json({"check", lab, "--seed", kSeed}));
}

INSTANTIATE_TEST_SUITE_P(Slow, AlternativeSolution, testing::ValuesIn(list_alternative_solutions()),
                         format_test_name);

class LabOnCuda : public Lab {};

TEST_P(LabOnCuda, SolutionUsesGpuInSandbox) {
  const Outcome outcome = run_with_json({"run", GetParam(), "--solution", "--device", "cuda"});
  EXPECT_GT(outcome.get_lab().at("figures").at("solution").at("gpu_busy_share"), 0);
}

INSTANTIATE_TEST_SUITE_P(Gpu, LabOnCuda, testing::ValuesIn(list_graded_labs()), format_test_name);

class SlowRealData : public ClinicTest {};

TEST_F(SlowRealData, Lab04SeparatesStarterFromSolutionOnFashionMnist) {
  const char* configured_path = std::getenv("CLINIC_FASHION_MNIST");
  const std::string dataset =
      configured_path != nullptr ? configured_path : "/usr/share/datasets/fashion-mnist";
  if (configured_path == nullptr && !fs::exists(dataset))
    GTEST_SKIP() << "Install dataset-fashion-mnist";
  expect_targets_missed(
      run_with_json({"check", "4", "--starter", "--seed", kSeed, "--dataset", dataset}));
  expect_pass(run_with_json({"check", "4", "--solution", "--seed", kSeed, "--dataset", dataset}));
}

fs::path get_diff_path(const std::string& fix) {
  return get_source_directory() / "tests/fixes" / (fix + ".diff");
}

std::vector<std::string> read_tokens(std::istream& text) {
  return {std::istream_iterator<std::string>(text), {}};
}

/// Returns the tokens after "`key`:" in the header of `fix`, such as "Expect: fail speed_up".
std::vector<std::string> read_header_field(const std::string& fix, const std::string& key) {
  std::istringstream lines(read_file(get_diff_path(fix)));
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    std::istringstream tokens(line);
    if (std::string first; tokens >> first && first == key + ":") return read_tokens(tokens);
  }
  return {};
}

/// Returns the fixes of the quick or the slow suite, as "LAB/NAME".
std::vector<std::string> list_fixes(bool quick) {
  std::vector<std::string> names;
  for (const std::string& lab : list_lab_ids()) {
    for (const fs::path& diff : list_directory(get_source_directory() / "tests/fixes" / lab)) {
      const std::string name = lab + "/" + diff.stem().string();
      if (read_header_field(name, "Suite").empty() != quick) names.push_back(name);
    }
  }
  return names;
}

class Fix : public ClinicTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::string base_name = read_header_field(GetParam(), "Base").at(0);
    const fs::path base = get_source_directory() / (base_name == "starter" ? "labs" : "solutions") /
                          lab_ / (base_name + ".cpp");
    const CompletedProcess patched =
        run_command({{"patch", "--fuzz=0", "--output", get_exercise_path(lab_), base,
                      get_diff_path(GetParam())}},
                    Seconds(30));
    ASSERT_TRUE(patched.succeeded()) << patched.output;
  }

  const std::string lab_ = fs::path(GetParam()).parent_path();
};

TEST_P(Fix, GetsExpectedVerdict) {
  const std::vector<std::string> expected = read_header_field(GetParam(), "Expect");
  // The contract trial runs first, and its failure would end the check before the gate under test.
  const std::string spec = read_file(get_source_directory() / "labs" / lab_ / "lab.toml");
  std::smatch contract_gate;
  if (expected.at(0) == "fail" && std::ranges::count(expected, kEdgeInputs) == 0 &&
      std::ranges::count(expected, "builds_and_runs") == 0 &&
      std::regex_search(spec, contract_gate,
                        std::regex(R"(\[\[check]]\nname = "edge_inputs"\n(.+\n)+)")))
    edit_spec(lab_, contract_gate.str(), "");
  const Outcome outcome = run_with_json({"check", lab_, "--seed", kSeed});
  if (expected.at(0) == "pass") {
    expect_pass(outcome);
    return;
  }
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.list_checks_with_status("fail"),
              IsSupersetOf(expected.begin() + 1, expected.end()));
  EXPECT_EQ(outcome.get_lab().at("score") > 0, expected.at(0) == "partial");
  for (const std::string& failed_check : outcome.list_checks_with_status("fail")) {
    EXPECT_NE(outcome.get_check(failed_check).at("reason"), "") << failed_check;
  }
  std::istringstream output_stream(outcome.output);  // Tokenized to ignore line wrapping.
  EXPECT_THAT(
      fmt::to_string(fmt::join(read_tokens(output_stream), " ")),
      testing::HasSubstr(fmt::to_string(fmt::join(read_header_field(GetParam(), "Says"), " "))));
}

INSTANTIATE_TEST_SUITE_P(Quick, Fix, testing::ValuesIn(list_fixes(/*quick=*/true)),
                         format_test_name);
INSTANTIATE_TEST_SUITE_P(Slow, Fix, testing::ValuesIn(list_fixes(/*quick=*/false)),
                         format_test_name);

class FixOnCuda : public Fix {};

/// Compares each measurement directly with its bound, so this GPU needs no calibration.
TEST_P(FixOnCuda, MissesListedGpuChecks) {
  const Outcome outcome = run_with_json({"check", lab_, "--seed", kSeed, "--device", "cuda"});
  for (const std::string& name : read_header_field(GetParam(), "Gpu-misses")) {
    const nlohmann::json& check = outcome.get_check(name);
    ASSERT_FALSE(check.at("samples").empty()) << name << " was not measured";
    const Bound bound{check.at("bound") == "max", check.at("target")};
    const nlohmann::json& measured = check.at("measured");  // Null represents NaN.
    EXPECT_TRUE(measured.is_null() || !bound.admits(measured)) << check;
  }
}

std::vector<std::string> list_gpu_fixes() {
  std::vector<std::string> names = list_fixes(/*quick=*/false);
  std::erase_if(
      names, [](const std::string& fix) { return read_header_field(fix, "Gpu-misses").empty(); });
  return names;
}

INSTANTIATE_TEST_SUITE_P(Gpu, FixOnCuda, testing::ValuesIn(list_gpu_fixes()), format_test_name);

}  // namespace
}  // namespace clinic
