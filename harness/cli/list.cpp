// clinic list, and clinic with no command: the student's progress and next steps.
#include <fmt/format.h>

#include <algorithm>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/course_text.hpp"

namespace clinic {

ExitStatus handle_list(const Checkout& checkout) {
  const CourseProgress overview = open_overview(checkout);
  const Palette palette = get_palette(stdout);
  fmt::print("{}\n{}", render_lab_list(overview, palette),
             render_next_steps(overview, open_workspace(checkout), palette));
  return ExitStatus::kPass;
}

ExitStatus handle_no_command(const Checkout& checkout) {
  const CourseProgress overview = open_overview(checkout);
  const std::vector<LabSpec> graded_labs = open_catalogue(checkout).read_graded_labs({});
  const auto passed_count = std::ranges::count_if(overview.labs, [&](const LabProgress& progress) {
    return progress.state == LabState::kPassed &&
           std::ranges::count(graded_labs, progress.lab.id, &LabSpec::id) > 0;
  });
  fmt::print(
      "Torch Clinic: you have passed {} of {} graded labs.\n\n{}\n"
      "./clinic list shows every lab, and ./clinic --help every command.\n",
      passed_count, graded_labs.size(),
      render_next_steps(overview, open_workspace(checkout), get_palette(stdout)));
  return ExitStatus::kPass;
}

}  // namespace clinic
