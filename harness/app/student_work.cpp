#include "harness/app/student_work.hpp"

#include <unistd.h>

#include <algorithm>

#include "harness/course/editor.hpp"
#include "platform/error.hpp"

namespace clinic {

Workspace open_workspace(const Checkout& checkout) {
  return Workspace(checkout.work_directory.empty() ? get_source_root() / "work"
                                                   : checkout.work_directory);
}

Workspace open_writable_workspace(const Checkout& checkout) {
  Workspace workspace = open_workspace(checkout);
  std::error_code ignored_error;  // The access check below reports a failure.
  fs::create_directories(workspace.root(), ignored_error);
  if (::access((workspace.root() / "").c_str(), W_OK) == 0) return workspace;
  throw Error("cannot write in the work directory {}. {}", workspace.root().string(),
              is_container_image()
                  ? "Files in a container are lost with it, so make a directory outside, and "
                    "start it with --volume \"$PWD/work:/clinic/work\" and, on Linux, "
                    "--user \"$(id -u):$(id -g)\" (docs/docker.md)"
                  : "Name another with --work");
}

CourseProgress open_overview(const Checkout& checkout) {
  return {open_workspace(checkout), open_catalogue(checkout).read_labs({})};
}

LabSpec select_lab(const Checkout& checkout, const std::vector<std::string>& lab_names) {
  if (!lab_names.empty()) return open_catalogue(checkout).read_labs(lab_names).front();
  const CourseProgress overview = open_overview(checkout);
  return (overview.find_next_lab() != nullptr ? *overview.find_next_lab()
                                              : overview.get_current_lab())
      .lab;
}

std::vector<LabSpec> select_started_labs(const Checkout& checkout,
                                         const std::vector<std::string>& lab_names) {
  const Workspace workspace = open_workspace(checkout);
  std::vector<LabSpec> labs = open_catalogue(checkout).read_graded_labs(lab_names);
  std::erase_if(labs, [&](const LabSpec& lab) {
    if (workspace.has_started(lab)) return false;
    if (lab_names.empty()) return true;
    throw Error("there is no {}; begin with ./clinic start {}",
                format_path(workspace.get_exercise_path(lab)), get_lab_number(lab.id));
  });
  if (labs.empty())
    throw Error("no graded lab is started in {}; see ./clinic list", format_path(workspace.root()));
  return labs;
}

void activate_lab(const Checkout& checkout, const LabSpec& lab) {
  const Workspace workspace = open_workspace(checkout);
  set_current_lab(workspace, lab);
  write_compile_commands(workspace, open_catalogue(checkout).read_labs({}),
                         get_build_root() / "editor.args");
}

size_t reveal_next_hint(const Workspace& workspace, const LabSpec& lab, size_t hint_count) {
  LabHistory history = read_history(workspace, lab);
  history.shown_hint_count = std::min(history.shown_hint_count + 1, hint_count);
  write_history(workspace, lab, history);
  set_current_lab(workspace, lab);
  return history.shown_hint_count;
}

}  // namespace clinic
