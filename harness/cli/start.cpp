// clinic start: copies starters into the work directory.
#include <fmt/format.h>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/course_text.hpp"

namespace clinic {

ExitStatus handle_start(const LabSelection& options) {
  const std::vector<LabSpec> labs = open_catalogue(options.checkout).read_labs(options.lab_names);
  const Workspace workspace = open_writable_workspace(options.checkout);
  for (const LabSpec& lab : labs) {
    const bool created = workspace.start_lab(lab);
    fmt::print("{} {}\n", created ? "Created" : "Kept your",
               format_path(workspace.get_exercise_path(lab)));
    if (const auto note = workspace.get_revision_warning(lab)) fmt::print("  {}\n", *note);
  }
  activate_lab(options.checkout, labs.front());
  fmt::print("\n{}",
             render_next_steps(open_overview(options.checkout), workspace, get_palette(stdout)));
  return ExitStatus::kPass;
}

}  // namespace clinic
