// The entry point of `clinic`.
#include "harness/cli/command_groups.hpp"

int main(int argc, char** argv) {
  return clinic::run_main([&] {
    clinic::Parser parser;
    clinic::add_student_commands(parser);
    clinic::add_instructor_commands(parser);
    clinic::add_maintenance_commands(parser);
    return parser.dispatch(argc, argv);
  });
}
