// clinic solution: prints the fix and the debrief, once the lab is passed or with --reveal.
#include <fmt/format.h>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/course/diff.hpp"
#include "harness/report/course_text.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_solution(const SolutionOptions& options) {
  const auto& [checkout, lab_names] = options.selection;
  const LabSpec lab = lab_names.empty() ? open_overview(checkout).get_current_lab().lab
                                        : open_catalogue(checkout).read_labs(lab_names).front();
  require_variant(checkout, {lab}, Variant::kSolution);
  if (!options.reveal && !read_history(open_workspace(checkout), lab).has_passed) {
    throw Error(
        "you have not passed {0} yet. Try ./clinic hint {1}, or see our fix all the same with "
        "./clinic solution {1} --reveal",
        lab.id, get_lab_number(lab.id));
  }
  const fs::path solution = get_source_path(checkout, lab, Variant::kSolution, options.device);
  const fs::path starter = get_source_path(checkout, lab, Variant::kStarter, options.device);
  const std::string diff = compute_diff({"the starter", read_file(starter)},
                                        {format_path(solution), read_file(solution)});

  const Palette palette = get_palette(stdout);
  fmt::print("{}", render_diff(diff, palette));
  for (const Section& section : split_sections(read_file(solution.parent_path() / "README.md"))) {
    fmt::print("{}", render_section(section, palette));
  }
  return ExitStatus::kPass;
}

}  // namespace clinic
