#include "harness/course/scoring.hpp"

#include "harness/results/decide.hpp"

namespace clinic {

LabResult score_in_course(LabResult result, const CourseLab& lab) {
  for (CheckResult& check : result.checks) {
    if (lab.is_scored(check.spec)) continue;
    check.status = Status::kNotApplicable;
    check.reason = "This target does not count in this course.";
  }
  decide_lab(result, lab.weight);
  return result;
}

double get_best_case_score(LabResult scored) {
  for (CheckResult& check : scored.checks) {
    if (check.status == Status::kInconclusive) check.status = Status::kPass;
  }
  decide_lab(scored, scored.max_score);
  return scored.score;
}

bool is_settled(const LabResult& scored) { return get_best_case_score(scored) == scored.score; }

}  // namespace clinic
