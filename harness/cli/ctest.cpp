// clinic ctest: the three steps that cmake/GradeTests.cmake has ctest run.
#include <fmt/ranges.h>

#include "harness/app/ctest_scores.hpp"
#include "harness/app/lab_check.hpp"
#include "harness/cli/commands.hpp"
#include "harness/course/scoring.hpp"
#include "harness/results/decide.hpp"

namespace clinic {
namespace {

/// Prints `score` as labels, which ctest copies into its JUnit file, and stores it for the total.
void report_score(const CtestScore& score) {
  fmt::print("<CTestLabel>verdict={}</CTestLabel><CTestLabel>max_score={}</CTestLabel>",
             score.verdict, score.max_score);
  if (score.score) fmt::print("<CTestLabel>score={}</CTestLabel>", *score.score);
  fmt::print("\n");
  append_ctest_score(score);
}

}  // namespace

ExitStatus handle_ctest_list(const Checkout& checkout) {
  clear_ctest_scores();  // An earlier ctest with the same process ID may have been killed.
  const Course course = open_course(checkout);
  for (const CourseLab& lab : course.labs) fmt::print("{};", lab.spec.id);
  return ExitStatus::kPass;
}

ExitStatus handle_ctest_check(const CheckOptions& options) {
  const CourseLab lab = open_course(options.session.checkout).select_labs(options.lab_names).at(0);
  try {
    const LabResult result = check_until_settled(options.session, lab.spec);
    const bool has_score = is_settled(result);
    report_score({lab.spec.id, to_string(has_score ? result.verdict : Status::kInconclusive),
                  has_score ? std::optional(result.score) : std::nullopt, lab.weight});
    return result.verdict == Status::kPass ? ExitStatus::kPass : ExitStatus::kFail;
  } catch (const std::exception&) {
    report_score({lab.spec.id, "host_error", std::nullopt, lab.weight});
    throw;
  }
}

ExitStatus handle_ctest_total(const NoOptions& /*options*/) {
  const std::vector<CtestScore> scores = take_ctest_scores();
  if (scores.empty()) return ExitStatus::kPass;  // No lab was among the tests.
  double total = 0;
  double max_total = 0;
  std::vector<std::string> unscored;
  for (const CtestScore& entry : scores) {
    max_total += entry.max_score;
    total += entry.score.value_or(0);
    if (!entry.score)
      unscored.push_back(
          fmt::format("{} ({})", entry.lab_id, replace_all(entry.verdict, "_", " ")));
  }
  if (unscored.empty()) {
    fmt::print("Total score: {} of {} points\n", round_to_hundredths(total),
               round_to_hundredths(max_total));
  } else {
    fmt::print("No total score, because these labs have none: {}. The others earn {} points.\n",
               fmt::join(unscored, ", "), round_to_hundredths(total));
  }
  return ExitStatus::kPass;
}

}  // namespace clinic
