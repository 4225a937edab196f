// Tests the result file and the errors of `clinic bench`, but not the measured values.
#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

class Bench : public ClinicTest {};

TEST_F(Bench, WritesRowWithBothMeasurementsAndGoal) {
  const Outcome outcome = run_with_json({"bench", "floors", "--labs", "10"});
  ASSERT_EQ(outcome.exit_status, 0) << outcome.output;
  ASSERT_EQ(outcome.result.at("rows").size(), 1);
  const nlohmann::json& row = outcome.result.at("rows").at(0);
  EXPECT_THAT(outcome.output, HasSubstr(row.at("name").get<std::string>()));
  EXPECT_GT(row.at("ours"), 0);
  EXPECT_DOUBLE_EQ(row.at("ratio"), row.at("peer").get<double>() / row.at("ours").get<double>());
  EXPECT_DOUBLE_EQ(row.at("goal"), 1 / 1.2);
}

TEST_F(Bench, RejectsInvalidArgumentsBeforeMeasuring) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"bench", "flors"}, "flors"},
      {{"bench", "--labs", "0"}, "has no peer"},
      {{"bench", "--json", get_path("none/rows.json")}, "cannot write"}};
  for (const auto& [arguments, expected_message] : cases) {
    const Outcome outcome = run_clinic(arguments);
    EXPECT_EQ(outcome.exit_status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(expected_message));
  }
}

TEST_F(Bench, PreservesExistingFileIfNoRowIsMeasured) {
  write_file(get_path("rows.json"), "earlier");
  const Outcome outcome = run_clinic({"bench", "floors", "--labs", "10", "--dataset",
                                      get_path("none"), "--json", get_path("rows.json")});
  EXPECT_EQ(outcome.exit_status, 2);
  EXPECT_EQ(read_file(get_path("rows.json")), "earlier");
}

class SlowBench : public ClinicTest {};

TEST_F(SlowBench, RejectsPeerWithDifferentWorkload) {
  write_file(get_path("python"), R"(#!/bin/bash
exec "$WITH_PEERS" python "$1" "$2" "${3/\"seed\":1,/\"seed\":2,}"
)");
  fs::permissions(get_path("python"), fs::perms::owner_all);
  environment_.insert({{"CLINIC_WHEEL", "unused"},
                       {"CLINIC_PYTHON", get_path("python")},
                       {"WITH_PEERS", get_source_directory() / "tests/benchmarks/with-peers"}});
  for (const char* lab : {"1", "4", "5", "6", "7", "8", "9", "10", "11", "12"}) {
    const Outcome outcome = run_clinic({"bench", "python", "--labs", lab});
    EXPECT_EQ(outcome.exit_status, 2) << lab;
    EXPECT_THAT(outcome.output, HasSubstr("not the same work")) << lab;
  }
}

}  // namespace
}  // namespace clinic
