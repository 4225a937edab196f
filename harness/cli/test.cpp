// clinic test: builds everything and runs the kit's own tests.
#include <fmt/format.h>

#include "harness/app/kit_build.hpp"
#include "harness/cli/commands.hpp"
#include "platform/error.hpp"

namespace clinic {

ExitStatus handle_test(const ForwardingOptions& options) {
  if (is_container_image())
    throw Error("an image cannot build the kit's own tests; run them in a checkout");
  detect_machine(options.device);  // Throws if the GPU is unusable.
  ProgressIndicator progress;
  build_targets(options.checkout, {"all"}, progress);
  // A preset's build directory has the preset's name.
  Command ctest{{CLINIC_CTEST, "--preset", get_build_root().filename()}, get_source_root()};
  ctest.arguments.insert(ctest.arguments.end(), options.arguments.begin(), options.arguments.end());
  // The end-to-end tests write to this file, and ctest hides the output of a test that passes.
  const fs::path retry_log = get_build_root() / "test-retries.log";
  write_file(retry_log, "");
  const CompletedProcess tests = run_command(ctest, Seconds::max(), [](std::string_view text) {
    fmt::print("{}", text);
    std::fflush(stdout);
  });
  fmt::print("{}", read_file(retry_log));
  return tests.succeeded() ? ExitStatus::kPass : ExitStatus::kFail;
}

}  // namespace clinic
