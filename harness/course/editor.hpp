// Generates the compilation database that clangd and VS Code use for the exercises.
#pragma once

#include <vector>

#include "harness/course/workspace.hpp"

namespace clinic {

/// Writes compile_commands.json into the work directory. `arguments_file` lists the compiler and
/// the flags common to all labs, one per line.
void write_compile_commands(const Workspace& workspace, const std::vector<LabSpec>& labs,
                            const std::filesystem::path& arguments_file);

}  // namespace clinic
