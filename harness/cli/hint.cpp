// clinic hint: prints the hints that were revealed before, and the next one.
#include <fmt/format.h>

#include "harness/app/student_work.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/course_text.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_hint(const LabSelection& options) {
  const LabSpec lab = select_lab(options.checkout, options.lab_names);
  const Workspace workspace = open_writable_workspace(options.checkout);
  const std::vector<Section> hints = read_hints(lab);
  if (hints.empty()) throw Error("{} has no hints", lab.id);

  const size_t revealed_count = reveal_next_hint(workspace, lab, hints.size());
  for (size_t i = 0; i < revealed_count; ++i) {
    const std::string title = fmt::format("{} of {} for {}", hints[i].title, hints.size(), lab.id);
    fmt::print("{}", render_section({title, hints[i].body}, get_palette(stdout)));
  }
  if (revealed_count == hints.size()) {
    fmt::print("\nThat is the last hint.{}\n",
               has_solution(options.checkout, lab)
                   ? fmt::format(" To give up and see our fix: ./clinic solution {} --reveal",
                                 get_lab_number(lab.id))
                   : "");
  }
  return ExitStatus::kPass;
}

}  // namespace clinic
