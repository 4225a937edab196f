#include "harness/course/editor.hpp"

#include <nlohmann/json.hpp>

#include "platform/files.hpp"

namespace clinic {

void write_compile_commands(const Workspace& workspace, const std::vector<LabSpec>& labs,
                            const fs::path& arguments_file) {
  const std::vector<std::string> common_arguments = split_lines(read_file(arguments_file));
  nlohmann::json commands = nlohmann::json::array();
  for (const LabSpec& lab : labs) {
    const fs::path source = fs::weakly_canonical(workspace.get_lab_directory(lab)) /
                            workspace.get_exercise_path(lab).filename();
    std::vector<std::string> arguments = common_arguments;
    arguments.insert(arguments.end(), {"-I" + lab.directory.string(), "-c", fs::absolute(source)});
    commands.push_back(
        {{"directory", lab.directory}, {"file", arguments.back()}, {"arguments", arguments}});
  }
  replace_file(workspace.root() / "compile_commands.json",
               commands.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace clinic
