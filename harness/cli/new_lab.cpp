// clinic new-lab: writes a small lab that works, for an author to change.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/cli/commands.hpp"

namespace clinic {

ExitStatus handle_new_lab(const NewLabOptions& options) {
  const CreatedLab lab = create_lab(options);
  for (const fs::path& directory : lab.directories)
    fmt::print("Wrote {}\n", format_path(directory));
  if (lab.is_private) {
    fmt::print(
        "\nThe checkout's course.toml, or the file named by --course, needs this first line:\n  "
        "private = [{}]\n",
        nlohmann::json(lab.root_directory.lexically_normal()).dump());
  }
  fmt::print("\nSee that it works with ./clinic validate {}, and then follow docs/authoring.md.\n",
             get_lab_number(lab.id));
  return ExitStatus::kPass;
}

}  // namespace clinic
