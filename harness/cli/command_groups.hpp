// Registers the commands of `clinic`. --help lists them in the order of registration.
#pragma once

#include "harness/cli/parser.hpp"

namespace clinic {

/// From `list` to `data`, and `clinic` with no command.
void add_student_commands(Parser& parser);
/// From `grade` to `validate`.
void add_instructor_commands(Parser& parser);
/// From `doctor` to `uninstall`.
void add_maintenance_commands(Parser& parser);

}  // namespace clinic
