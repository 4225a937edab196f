// clinic gradescope: grades one submission for Gradescope.
#include "harness/cli/commands.hpp"

namespace clinic {

ExitStatus handle_gradescope(const GradescopeOptions& options) {
  run_autograder(options);
  return ExitStatus::kPass;
}

}  // namespace clinic
