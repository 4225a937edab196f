// Runs the built clinic command as a user would, with a temporary work directory for each test.
#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace clinic {

/// Verdicts must not depend on the seed. It is fixed so that test failures are reproducible.
constexpr const char* kSeed = "20";

fs::path get_source_directory();
std::vector<std::string> list_lab_ids();
std::vector<std::string> list_graded_labs();
/// Returns `info.param` with each non-alphanumeric character replaced by an underscore.
std::string format_test_name(const testing::TestParamInfo<std::string>& info);

struct Outcome {
  int exit_status = -1;
  std::string output;
  nlohmann::json result;  ///< The parsed --json file, or null without that option.

  /// Returns the first lab in `result`. The functions below read its checks.
  const nlohmann::json& get_lab() const { return result.at("labs").at(0); }
  const nlohmann::json& get_check(const std::string& name) const;
  std::set<std::string> list_checks_with_status(const std::string& status) const;
  bool all_gates_pass() const;
};

/// Expects that `outcome` misses every applicable target and fails no gate.
void expect_targets_missed(const Outcome& outcome);

class ClinicTest : public testing::Test {
 protected:
  ClinicTest();

  Command make_command(std::vector<std::string> arguments) const;
  /// Runs the command, and expects it to leave no temporary files or running processes.
  Outcome run_clinic(const std::vector<std::string>& arguments) const;
  /// Runs the command with --json and parses the file. Retries up to twice while the score is
  /// unsettled, and appends each retry to the log that `clinic test` prints.
  Outcome run_with_json(std::vector<std::string> arguments) const;

  /// Returns whether any process's command line contains both this test's TMPDIR and `argument`.
  bool has_running_processes(const std::string& argument = "") const;

  /// Returns the path of `name` in this test's temporary directory.
  fs::path get_path(const std::string& name) const { return temporary_directory_.path() / name; }
  /// Returns the path of `lab`'s exercise.cpp in the work directory, and creates its parent.
  fs::path get_exercise_path(const std::string& lab) const;
  /// Points CLINIC_LABS at a copy of labs/, and replaces the first `from` in `lab`'s lab.toml.
  void edit_spec(const std::string& lab, const std::string& from, const std::string& to);
  /// Makes lab 00 the only lab of a course. Its task 1 is the gate, and the other tasks are worth
  /// 2, 3 and 5 points.
  void make_warm_up_graded();
  /// Installs the shell code `script` as the program `name`, first on PATH.
  void stub_program(const std::string& name, const std::string& script);

  Environment environment_ = get_current_environment();
  /// Arguments that precede the clinic program, such as an emulator.
  std::vector<std::string> command_prefix_;

 private:
  TemporaryDirectory temporary_directory_;
};

}  // namespace clinic
