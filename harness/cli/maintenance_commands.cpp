// The command-line syntax of the commands that inspect the machine and the kit.
#include "harness/cli/command_groups.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/shared_options.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

ExitStatus reject_uninstall(const NoOptions& /*options*/) {
  throw Error("the script does that: ./clinic uninstall");
}

void add_doctor(Parser& parser) {
  const auto [command, options] = parser.add_command(
      "doctor", "Say what this machine can show, and how noisy it is", handle_doctor);
  options.run_options.seed = generate_seed();
  add_work_option(command, options.checkout);
  add_trust_options(command, options.trust_level);
  add_device_option(command, options.run_options.device);
  add_json_option(command, options.json_file);
}

void add_test(Parser& parser) {
  const auto [command, options] = parser.add_command(
      "test", "Run the kit's own tests; further arguments go to ctest", handle_test);
  forward_remaining_arguments(command, options.arguments);
  add_device_option(command, options.device);
}

void add_bench(Parser& parser) {
  const auto [command, options] =
      parser.add_command("bench", "Measure the kit beside its alternatives", handle_bench);
  forward_remaining_arguments(command, options.arguments);
  command.app().set_help_flag();  // --help is forwarded too.
}

void add_exec(Parser& parser) {
  const auto [command, options] =
      parser.add_command("exec", "Run a command in the pinned environment", handle_exec);
  forward_remaining_arguments(command, options.arguments);
  add_device_option(command, options.device);
  add_work_option(command, options.checkout);
}

void add_uninstall(Parser& parser) {
  parser.add_command("uninstall",
                     "Remove the pinned environments, fetched data and build/; keeps your work",
                     reject_uninstall);
}

}  // namespace

void add_maintenance_commands(Parser& parser) {
  add_doctor(parser);
  add_test(parser);
  add_bench(parser);
  add_exec(parser);
  add_uninstall(parser);
}

}  // namespace clinic
