#include "harness/app/lab_check.hpp"

#include "harness/app/student_work.hpp"
#include "harness/course/scoring.hpp"
#include "harness/results/decide.hpp"
#include "platform/error.hpp"

namespace clinic {

LabResult check_variant(LabSession& session, PreparedLab& lab, Variant variant) {
  const SessionOptions& options = session.options();
  const Workspace workspace = open_workspace(options.checkout);
  const bool is_own_exercise = variant == Variant::kExercise &&
                               options.trust_level == TrustLevel::kSelf &&
                               workspace.has_started(lab.spec);
  std::vector<std::string> notes;
  // The history only guides the student, so an I/O error in it does not change the verdict.
  const auto try_history_access = [&](const auto& action) {
    try {
      if (is_own_exercise && notes.empty()) action();
    } catch (const std::runtime_error& error) {
      notes.push_back(fmt::format("This result is not noted for ./clinic list: {}", error.what()));
    }
  };
  std::string fingerprint;
  try_history_access([&] { fingerprint = workspace.get_fingerprint(lab.spec); });

  const Course course = open_course(options.checkout);
  LabResult result = session.judge_variant(lab, variant);
  if (const CourseLab* course_lab = course.find_lab(lab.spec.id))
    result = score_in_course(result, *course_lab);
  if (const CheckResult* error = find_gpu_error(result);
      error != nullptr && error->status != Status::kNotApplicable)
    throw Error("{} ./clinic doctor --device cuda tests the GPU", error->reason);
  try_history_access([&] {
    LabHistory history = read_history(workspace, lab.spec);
    history.record_check(result, fingerprint);
    write_history(workspace, lab.spec, history);
    if (session.labs().size() == 1) set_current_lab(workspace, lab.spec);
  });
  if (const auto note = workspace.get_revision_warning(lab.spec);
      note && variant == Variant::kExercise)
    notes.push_back(*note);
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  return result;
}

LabResult check_until_settled(SessionOptions options, const LabSpec& lab) {
  for (int attempt = 1;; ++attempt, ++options.run_options.seed) {
    LabSession session(options, {lab}, Variant::kExercise, SessionMode::kCheck);
    LabResult result = check_variant(session, session.labs().front(), Variant::kExercise);
    session.print(render_result(result, session.palette()));
    if (is_settled(result) || attempt == kMaxAttempts) return result;
    session.print(fmt::format("\nThe score is unsettled, so attempt {} of {} follows.\n",
                              attempt + 1, kMaxAttempts));
  }
}

}  // namespace clinic
