// Pure functions that score a result under a course's weights and targets.
#pragma once

#include "harness/course/course_file.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// Returns `result` rescored with the weight of `lab` and only the targets that count in it.
LabResult score_in_course(LabResult result, const CourseLab& lab);

/// Returns the score that `scored`, a result of score_in_course(), would have if every inconclusive
/// check passed.
double get_best_case_score(LabResult scored);

/// Returns whether no inconclusive check could change the score. A failed result can be unsettled,
/// because it may earn partial credit.
bool is_settled(const LabResult& scored);

}  // namespace clinic
