// Tests `new-lab` and `validate` on a private lab.
#include <regex>

#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

class Authoring : public ClinicTest {};

TEST_F(Authoring, RejectsDuplicateOrInvalidNameWithoutWritingFiles) {
  for (const char* name : {"denormals", "01-mine", "../up", "My Lab", "100-far"})
    EXPECT_EQ(run_clinic({"new-lab", name, "--out", "own"}).exit_status, 2) << name;
  EXPECT_FALSE(fs::exists(get_path("own")));
}

class SlowAuthoring : public Authoring {};

TEST_F(SlowAuthoring, ValidateAcceptsNewLabAndReportsEachDefect) {
  ASSERT_EQ(run_clinic({"new-lab", "50-mine", "--out", "own labs"}).exit_status, 0);
  EXPECT_EQ(run_clinic({"new-lab", "50-mine", "--out", "own labs"}).exit_status, 2);
  write_file(get_path("course.toml"), "private = ['own labs']\n");
  environment_["CLINIC_COURSE"] = get_path("course.toml");
  const Outcome valid = run_with_json({"validate", "mine", "--rounds", "1"});
  EXPECT_EQ(valid.exit_status, 0);
  EXPECT_THAT(valid.output, Not(HasSubstr("Warning")));

  const fs::path spec = get_path("own labs/labs/50-mine/lab.toml");
  const fs::path readme = spec.parent_path() / "README.md";
  write_file(spec, std::regex_replace(read_file(spec),
                                      std::regex(R"(\[\[check]]\nname = "edge_inputs"[^[]*)"), ""));
  write_file(readme, std::regex_replace(read_file(readme),
                                        std::regex(R"(\| gate \| Edge inputs.*\n)"), ""));
  const Outcome without_contract = run_with_json({"validate", "mine", "--rounds", "1"});
  EXPECT_EQ(without_contract.exit_status, 0);
  EXPECT_THAT(without_contract.output, HasSubstr("Warning: No gate has trial = \"contract\""));

  write_file(spec, replace_all(read_file(spec), "max = 100\n", "max = 12000\n"));
  const Outcome stale_readme = run_with_json({"validate", "mine"});
  EXPECT_EQ(stale_readme.exit_status, 1);
  EXPECT_THAT(stale_readme.output, HasSubstr("| at most 12000 | 5 |"));

  write_file(readme, replace_all(read_file(readme), "at most 100 ", "at most 12000 "));
  const Outcome narrow_margin = run_with_json({"validate", "mine", "--rounds", "1"});
  EXPECT_EQ(narrow_margin.exit_status, 1);
  EXPECT_THAT(narrow_margin.output,
              HasSubstr("The starter is only 1.03x from the bound of operators"));

  environment_["CLINIC_COURSE"] = "";
  EXPECT_EQ(run_clinic({"check", "0", "--solution"}).exit_status, 0)
      << "The kit must still build without the private lab";
}

}  // namespace
}  // namespace clinic
