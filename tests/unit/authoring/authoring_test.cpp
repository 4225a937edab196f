// Tests the checks of `validate`, leaderboards and private labs.
#include "harness/authoring/calibration.hpp"
#include "harness/authoring/lab_review.hpp"
#include "harness/grading/class_page.hpp"
#include "harness/grading/feedback.hpp"
#include "harness/results/decide.hpp"
#include "tests/kit_labs.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

fs::path get_solution_directory(const LabSpec& lab) {
  return fs::path(CLINIC_SOURCE_DIR) / "solutions" / lab.id;
}

TEST(LabReview, AcceptsEveryKitLab) {
  for (const LabSpec& lab : load_kit_catalogue().read_labs({}))
    EXPECT_THAT(review_files(lab, get_solution_directory(lab)), IsEmpty()) << lab.id;
}

TEST(LabReview, ReportsMissingOrOutdatedFiles) {
  const TemporaryDirectory copy;
  LabSpec lab = load_kit_catalogue().read_labs({"11"}).at(0);
  const fs::path solution = get_solution_directory(lab);
  fs::copy(lab.directory, copy.path());
  lab.directory = copy.path();
  EXPECT_THAT(review_files(lab, copy.path()), ElementsAre(HasSubstr("solution.cpp")));
  ++lab.checks.back().points;
  write_file(copy.path() / "hints.md", "## Hint 1\nLook.\n");
  EXPECT_THAT(review_files(lab, solution),
              ElementsAre(HasSubstr("| at most 6x | 6 |"), HasSubstr("has 1 hints")));
}

TEST(LabReview, ReportsFigureOrPlotWithoutData) {
  const LabSpec lab = load_kit_catalogue().read_labs({"11"}).at(0);
  const Observation complete{Variant::kStarter,
                             {{"step_ms", 1}, {"tensor_mib", 1}},
                             {{Variant::kStarter, {{"step_ms", {1}}}}}};
  EXPECT_THAT(review_observation(lab, complete), IsEmpty());
  EXPECT_THAT(review_observation(lab, {Variant::kStarter, {{"step_ms", 1}}}),
              ElementsAre(HasSubstr("figure 'tensor_mib'"), HasSubstr("series 'step_ms'")));
}

std::vector<std::string> find_margin_problems(Bound bound, double starter, double solution,
                                              double floor = 0) {
  const CheckSpec spec{
      .quantity = {"x", "X", "x"}, .kind = CheckKind::kEffect, .bound = bound, .floor = floor};
  return find_narrow_margins({.checks = {{spec,
                                          {decide_check(spec, {{"x", starter}})},
                                          {decide_check(spec, {{"x", solution}})}}}});
}

TEST(Margins, RequiresMarginForStarterAndSolution) {
  EXPECT_THAT(find_margin_problems({false, 3}, 1, 4.3), IsEmpty());
  EXPECT_THAT(find_margin_problems({false, 3}, 1, 4),
              ElementsAre(HasSubstr("solution is only 1.33x")));
  EXPECT_THAT(find_margin_problems({true, 0.8}, 1, 0.1),
              ElementsAre(HasSubstr("starter is only 1.25x")));
  EXPECT_THAT(find_margin_problems({true, 0}, 900, 0), IsEmpty());
}

TEST(Margins, SubtractsFloorBeforeComparing) {
  EXPECT_THAT(find_margin_problems({true, 1.5}, 3, 1.2), Not(IsEmpty()));
  EXPECT_THAT(find_margin_problems({true, 1.5}, 3, 1.2, 1), IsEmpty());
  EXPECT_THAT(find_margin_problems({true, 1.5}, 3, 0.9, 1), IsEmpty());
}

TEST(Leaderboard, RanksOnlyStudentsWhoPassAllGates) {
  const CourseLab lab(load_kit_catalogue().read_labs({"12"}).at(0));
  Gradebook gradebook{{lab}};
  const auto add_student = [&](const std::string& name, double speedup, double error) {
    LabResult result{.lab = lab.spec};
    for (const CheckSpec& check : lab.spec.checks) {
      const Measurement measurement{check.quantity.name,
                                    check.kind == CheckKind::kGate ? error : speedup};
      result.checks.push_back(decide_check(check, {measurement, measurement, measurement}));
    }
    decide_lab(result);
    const Student student{.person = {name},
                          .entries = {name},
                          .labs = {{lab.spec.id, {LabSubmission{.fingerprint = name}, {}, name}}}};
    const std::vector grades = {compute_lab_grade(lab, student, {{result}})};
    gradebook.rows.emplace_back(student, grades, name);
    return nlohmann::json::parse(format_gradescope_results(student, grades, {}))
        .at("leaderboard")
        .dump();
  };
  EXPECT_EQ(add_student("slow", 7, 0), R"([{"name":"12-capstone","value":7.0}])");
  EXPECT_EQ(add_student("wrong", 900, 1), "[]");
  add_student("<fast>", 80, 0);
  EXPECT_THAT(render_class_page(gradebook),
              ContainsRegex("<ol><li>&lt;fast&gt;: 80x</li><li>slow: 7x</li></ol>"));
}

TEST(Catalogue, PrivateLabReplacesKitLabWithSameNumber) {
  const TemporaryDirectory private_labs;
  const TemporaryDirectory other_labs;
  Catalogue labs = load_kit_catalogue();
  fs::copy(labs.read_labs({"3"}).at(0).directory, private_labs.path() / "07-own");
  fs::copy(private_labs.path() / "07-own", other_labs.path() / "07-other");
  labs.add_directory(private_labs.path());
  EXPECT_EQ(labs.resolve_id("7"), "07-own");
  EXPECT_EQ(labs.ids().size(), load_kit_catalogue().ids().size());
  EXPECT_ERROR(labs.add_directory(other_labs.path()), "lab number 07 is already used by 07-own");
}

}  // namespace
}  // namespace clinic
