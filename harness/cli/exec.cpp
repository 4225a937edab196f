// clinic exec: runs any command in the environment that the clinic script has set up.
#include "harness/app/external_commands.hpp"
#include "harness/cli/commands.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_exec(const ForwardingOptions& options) {
  if (options.arguments.empty()) throw Error("exec needs a command, such as: ctest --preset grade");
  replace_process(make_exec_command(options.checkout, options.device, options.arguments));
}

}  // namespace clinic
