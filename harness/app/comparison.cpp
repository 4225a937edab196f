#include "harness/app/comparison.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/app/lab_check.hpp"
#include "harness/app/observation.hpp"
#include "harness/app/recording.hpp"
#include "harness/app/student_work.hpp"
#include "harness/contract/subject_failure.hpp"
#include "harness/report/formatting.hpp"

namespace clinic {
namespace {

constexpr size_t kDefaultDemoLabCount = 6;

}  // namespace

std::vector<LabSpec> select_demo_labs(const Checkout& checkout,
                                      const std::vector<std::string>& lab_names, bool all_labs) {
  std::vector<LabSpec> labs = open_catalogue(checkout).read_graded_labs(lab_names);
  if (lab_names.empty() && !all_labs) labs.resize(std::min(labs.size(), kDefaultDemoLabCount));
  return labs;
}

fs::path get_default_demo_file(const Checkout& checkout) {
  // A browser outside a container sees only the work directory, if one is mounted.
  const fs::path work_directory = open_workspace(checkout).root();
  const bool is_mounted = is_container_image() && ::access(work_directory.c_str(), W_OK) == 0;
  return (is_mounted ? work_directory : get_state_directory()) / "demo.html";
}

LabReport compare_with_solution(LabSession& session, PreparedLab& lab) {
  const SessionOptions& options = session.options();
  std::vector subjects = {session.prepare_programs(lab.spec, Variant::kStarter)};
  if (has_solution(options.checkout, lab.spec))
    subjects.push_back(session.prepare_programs(lab.spec, Variant::kSolution));
  LabObservations observed = observe_subjects(session, lab, subjects);
  const auto recording = find_recording(lab.spec, options.run_options.device);
  session.print(render_observations(observed, recording, session.palette()));
  run_default_sweep(session, lab, subjects.front(), observed);
  return {.observed = std::move(observed), .recording = recording};
}

LabReport compare_with_exercise(LabSession& session, PreparedLab& lab) {
  const LabResult result = check_variant(session, lab, Variant::kExercise);
  const Programs starter = session.prepare_programs(lab.spec, Variant::kStarter);
  LabObservations observed = observe_subjects(session, lab, {starter});
  run_default_sweep(session, lab, starter, observed);
  try {
    // The first gate is that the exercise builds and runs.
    if (result.checks.front().status == Status::kPass) {
      const Programs exercise = session.prepare_programs(lab.spec, Variant::kExercise);
      observed.observations.push_back(
          observe_subjects(session, lab, {exercise}).observations.front());
    }
  } catch (const SubjectFailure& failure) {
    observed.notes.push_back(fmt::format("Your exercise could not be plotted. {}", failure.what()));
  }
  session.print(
      fmt::format("{}: {}; {}\n", lab.spec.id, to_string(result.verdict), format_score(result)));
  return {std::move(observed), result,
          find_recording(lab.spec, session.options().run_options.device)};
}

void write_html_report(LabSession& session, const fs::path& file,
                       const std::vector<LabReport>& reports) {
  write_result_file(file,
                    render_html_report(session.machine(), session.options().run_options, reports));
  session.print(fmt::format("\nFor the plots, open {} in a browser.\n", format_path(file)));
}

}  // namespace clinic
