// Mutation testing: wrong fixes that are generated from each solution must earn no points, on any
// seed. tests/mutants/ has the operators, and an adapter for each lab.
#include <fmt/format.h>

#include <regex>

#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

constexpr const char* kControlMutation = "kNone";

fs::path get_mutants_directory() { return get_source_directory() / "tests/mutants"; }

std::string read_adapter(const std::string& lab) {
  return read_file(get_mutants_directory() / (lab + ".inc"));
}

/// Returns the rest of the adapter's line that starts with "// `key`: ".
std::string read_field(const std::string& lab, const std::string& key) {
  const std::string adapter = read_adapter(lab);
  std::smatch match;
  std::regex_search(adapter, match, std::regex("// " + key + ": (.*)"));
  return match[1];
}

std::vector<std::string> list_mutations(const std::string& lab) {
  std::vector<std::string> names;
  for (const std::string& line : split_lines(read_file(get_mutants_directory() / "mutation.hpp"))) {
    std::smatch match;
    if (std::regex_search(line, match, std::regex("^  (k\\w+),")) &&
        !read_field(lab, "Not applicable").contains(match.str(1)))
      names.push_back(match[1]);
  }
  return names;
}

std::string generate_mutant(const std::string& lab, const std::string& mutation) {
  std::string solution = read_file(get_source_directory() / "solutions" / lab / "solution.cpp");
  solution = std::regex_replace(
      solution, std::regex("\\b(" + read_field(lab, "Entry point") + ")\\("), "solution_$1(");
  if (mutation == "kNeverResetState")
    solution = std::regex_replace(solution, std::regex(R"(\w+\.zero_grad\(\);)"), "");
  return fmt::format(
      "#define MUTATION {}\n{}{}{}", mutation,
      replace_all(read_file(get_mutants_directory() / "mutation.hpp"), "#pragma once", ""),
      solution, read_adapter(lab));
}

/// Returns every mutant, as "LAB/MUTATION".
std::vector<std::string> list_mutants() {
  std::vector<std::string> mutants;
  for (const std::string& lab : list_graded_labs()) {
    if (!fs::exists(get_mutants_directory() / (lab + ".inc"))) continue;
    for (const std::string& mutation : list_mutations(lab))
      mutants.push_back(fs::path(lab) / mutation);
  }
  return mutants;
}

TEST(Mutants, LabsOneToTwelveHaveAtLeastEightMutants) {
  for (const std::string& lab : list_graded_labs()) {
    if (lab < "13") {
      EXPECT_GE(list_mutations(lab).size() - 1, 8) << lab;
    }
  }
}

class Mutant : public ClinicTest, public testing::WithParamInterface<std::string> {};

TEST_P(Mutant, FailsGateOnEverySeed) {
  const std::string lab = fs::path(GetParam()).parent_path();
  const std::string mutation = fs::path(GetParam()).filename();
  write_file(get_exercise_path(lab), generate_mutant(lab, mutation));
  if (mutation == kControlMutation) {
    EXPECT_EQ(run_with_json({"check", lab, "--seed", kSeed}).exit_status, 0)
        << "The adapter must pass without a mutation";
    return;
  }
  for (const char* seed : {"1", "20", "987654321"}) {
    const Outcome outcome = run_with_json({"check", lab, "--seed", seed});
    EXPECT_NE(outcome.get_check("builds_and_runs").at("reason"), "It does not compile.");
    EXPECT_EQ(outcome.get_lab().at("verdict"), "fail") << "seed " << seed;
    EXPECT_EQ(outcome.get_lab().at("score"), 0) << "seed " << seed;
    EXPECT_FALSE(outcome.all_gates_pass()) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Slow, Mutant, testing::ValuesIn(list_mutants()), format_test_name);

}  // namespace
}  // namespace clinic
