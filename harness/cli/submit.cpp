// clinic submit: packs the work into one archive, and says what is unfinished in it.
#include <fmt/ranges.h>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/course/submission.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_submit(const SubmitOptions& options) {
  const auto& [checkout, lab_names] = options.selection;
  const Workspace workspace = open_workspace(checkout);
  const std::vector<LabSpec> started = select_started_labs(checkout, lab_names);
  const fs::path archive =
      options.output_file.empty() ? workspace.root() / "submission.zip" : options.output_file;
  if (to_lower_case(archive.extension()) != ".zip") {
    throw Error("--out: a submission's name ends in .zip, and {} does not", archive.string());
  }
  require_result_file("--out", archive);
  write_result_file(archive, pack_submission(workspace, started));

  for (const LabSpec& lab : open_catalogue(checkout).read_graded_labs(lab_names)) {
    const LabProgress progress = get_lab_progress(workspace, lab);
    const std::vector<size_t> unanswered = find_unanswered_questions(workspace, lab);
    std::string note =
        unanswered.empty() ? "" : fmt::format("; answers.md lacks {}", fmt::join(unanswered, ", "));
    if (progress.state == LabState::kNotStarted) note = ", so it is left out";
    fmt::print("  {:<24}{}{}\n", lab.id, progress.format_state(), note);
  }
  fmt::print("\nNothing has been sent. Hand in this file: {}\n", format_path(archive));
  return ExitStatus::kPass;
}

}  // namespace clinic
