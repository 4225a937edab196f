// clinic bench: builds the kit's benchmark on demand, and replaces this process with it.
#include "harness/app/kit_build.hpp"
#include "harness/cli/commands.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_bench(const ForwardingOptions& options) {
  if (is_container_image() || is_handout())
    throw Error("the benchmark needs a whole checkout, and not an image or a handout");
  ProgressIndicator progress;
  build_targets(options.checkout, {"kit_benchmark"}, progress);
  Command command{options.arguments};
  command.arguments.insert(command.arguments.begin(), get_build_root() / "tests/kit_benchmark");
  replace_process(command);
}

}  // namespace clinic
