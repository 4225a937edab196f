#include "tests/end_to_end/clinic_runner.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "harness/contract/lab_spec.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

/// Returns whether a gate failed or every target was missed, which settles the score at 0.
bool is_settled_at_zero(const nlohmann::json& checks) {
  bool can_earn_points = false;
  for (const nlohmann::json& check : checks) {
    if (check.at("kind") == "gate" && check.at("status") == "fail") return true;
    can_earn_points |= check.at("kind") != "gate" &&
                       (check.at("status") == "pass" || check.at("status") == "inconclusive");
  }
  return !can_earn_points;
}

std::vector<std::string> list_unsettled_checks(const nlohmann::json& result) {
  std::vector<std::string> checks;
  for (const nlohmann::json& lab : result.value("labs", nlohmann::json::array())) {
    const nlohmann::json lab_checks = lab.value("checks", nlohmann::json::array());
    if (is_settled_at_zero(lab_checks)) continue;
    for (const nlohmann::json& check : lab_checks) {
      if (check.at("status") == "inconclusive")
        checks.push_back(fmt::format("{} was inconclusive at {}",
                                     check.at("name").get<std::string>(),
                                     check.at("samples").dump()));
    }
  }
  return checks;
}

}  // namespace

fs::path get_source_directory() { return CLINIC_SOURCE_DIR; }

std::string format_test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

std::vector<std::string> list_lab_ids() {
  std::vector<std::string> ids;
  for (const fs::path& directory : list_directory(get_source_directory() / "labs")) {
    if (fs::is_directory(directory)) ids.push_back(directory.filename());
  }
  return ids;
}

std::vector<std::string> list_graded_labs() {
  std::vector<std::string> ids = list_lab_ids();
  std::erase_if(ids, [](const std::string& id) {
    return !read_lab_spec(get_source_directory() / "labs" / id).graded;
  });
  return ids;
}

void expect_targets_missed(const Outcome& outcome) {
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_EQ(outcome.get_lab().at("score"), 0);
  for (const nlohmann::json& check : outcome.get_lab().at("checks")) {
    const std::string status = check.at("status");
    // If every target is missed, a noisy gate gets only three rounds and may be inconclusive.
    const bool is_gate_accepted =
        status == "pass" || (status == "inconclusive" && check.at("noisy"));
    EXPECT_TRUE(status == "not_applicable" ||
                (check.at("kind") == "gate" ? is_gate_accepted : status == "fail"))
        << check;
  }
}

const nlohmann::json& Outcome::get_check(const std::string& name) const {
  for (const auto& check : get_lab().at("checks")) {
    if (check.at("name") == name) return check;
  }
  throw Error("the result has no check '{}'", name);
}

std::set<std::string> Outcome::list_checks_with_status(const std::string& status) const {
  std::set<std::string> names;
  for (const auto& check : get_lab().at("checks")) {
    if (check.at("status") == status) names.insert(check.at("name"));
  }
  return names;
}

bool Outcome::all_gates_pass() const {
  return std::ranges::all_of(get_lab().at("checks"), [](const nlohmann::json& check) {
    return check.at("kind") != "gate" || check.at("status") == "pass";
  });
}

ClinicTest::ClinicTest() {
  fs::create_directory(get_path("my work"));
  fs::create_directory(get_path("tmp"));
  environment_.erase("CLINIC_DEVICE");
  environment_.erase("CLINIC_TORCH");
  environment_.erase("CLINIC_ONE_SUBMISSION");
  environment_["CLINIC_COURSE"] = "";
  environment_["CLINIC_WORK"] = get_path("my work");
  environment_["TMPDIR"] = get_path("tmp");
}

Command ClinicTest::make_command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), CLINIC_PROGRAM);
  arguments.insert(arguments.begin(), command_prefix_.begin(), command_prefix_.end());
  return {arguments, temporary_directory_.path(), environment_};
}

Outcome ClinicTest::run_clinic(const std::vector<std::string>& arguments) const {
  const CompletedProcess completed = run_command(make_command(arguments), Seconds(900));
  Outcome outcome{completed.exit.value().status, completed.output};
  EXPECT_EQ(completed.exit.value().signal, 0);
  EXPECT_TRUE(fs::is_empty(get_path("tmp"))) << "The command left temporary files in TMPDIR";
  EXPECT_FALSE(has_running_processes());
  return outcome;
}

Outcome ClinicTest::run_with_json(std::vector<std::string> arguments) const {
  const fs::path file = get_path("result.json");
  arguments.insert(arguments.end(), {"--json", file});
  for (int attempt = 1;; ++attempt) {
    fs::remove(file);
    Outcome outcome = run_clinic(arguments);
    fmt::print("{}", outcome.output);  // ctest shows it if the test fails.
    outcome.result = nlohmann::json::parse(read_file(file));
    const std::vector<std::string> unsettled_checks = list_unsettled_checks(outcome.result);
    if (attempt == 3 || unsettled_checks.empty()) return outcome;
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    const std::string retry_message =
        fmt::format("Retried {}.{} after attempt {}: {}\n", test.test_suite_name(), test.name(),
                    attempt, fmt::join(unsettled_checks, "; "));
    fmt::print("{}", retry_message);
    append_file(CLINIC_RETRY_LOG, retry_message);
  }
}

bool ClinicTest::has_running_processes(const std::string& argument) const {
  return std::ranges::any_of(list_directory("/proc"), [&](const fs::path& process) {
    std::string command_line;
    std::getline(std::ifstream(process / "cmdline"), command_line);
    return command_line.contains(get_path("tmp").string()) && command_line.contains(argument);
  });
}

fs::path ClinicTest::get_exercise_path(const std::string& lab) const {
  fs::create_directories(get_path("my work") / lab);
  return get_path("my work") / lab / "exercise.cpp";
}

void ClinicTest::edit_spec(const std::string& lab, const std::string& from, const std::string& to) {
  if (!fs::exists(get_path("labs")))
    fs::copy(get_source_directory() / "labs", get_path("labs"), fs::copy_options::recursive);
  environment_["CLINIC_LABS"] = get_path("labs");
  const fs::path spec = get_path("labs") / lab / "lab.toml";
  std::string text = read_file(spec);
  write_file(spec, text.replace(text.find(from), from.size(), to));
}

void ClinicTest::make_warm_up_graded() {
  const std::string lab = "00-warm-up";
  edit_spec(lab, "graded = false", "");
  edit_spec(lab, "\"cause\"", "\"gate\"");
  for (const char* points : {"2", "3", "5"})
    edit_spec(lab, "kind = \"cause\"", fmt::format("kind = 'cause'\npoints = {}", points));
  write_file(get_path("course.toml"), "[[lab]]\nid = '0'\n");
  environment_["CLINIC_COURSE"] = get_path("course.toml");
}

void ClinicTest::stub_program(const std::string& name, const std::string& script) {
  if (fs::create_directory(get_path("bin")))
    environment_["PATH"] = get_path("bin").string() + ":" + environment_.at("PATH");
  write_file(get_path("bin") / name, "#!/bin/sh\n" + script);
  fs::permissions(get_path("bin") / name, fs::perms::owner_all);
}

}  // namespace clinic
