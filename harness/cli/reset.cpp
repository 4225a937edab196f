// clinic reset: restores the starter, and keeps the exercise as a backup.
#include <fmt/format.h>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"

namespace clinic {

ExitStatus handle_reset(const LabSelection& options) {
  const Workspace workspace = open_writable_workspace(options.checkout);
  const std::vector<LabSpec> labs = open_catalogue(options.checkout).read_labs(options.lab_names);
  for (const LabSpec& lab : labs) {
    const auto backup = workspace.reset_exercise(lab);
    fmt::print("{} is the starter again.{}\n", format_path(workspace.get_exercise_path(lab)),
               backup ? fmt::format(" Your version is in {}; copy that back to undo this.",
                                    format_path(*backup))
                      : "");
  }
  activate_lab(options.checkout, labs.front());
  return ExitStatus::kPass;
}

}  // namespace clinic
