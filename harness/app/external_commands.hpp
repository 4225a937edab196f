// The command lines of the programs that `exec` and `run --debug` start.
#pragma once

#include "harness/app/checkout.hpp"
#include "harness/contract/program_options.hpp"

namespace clinic {

/// Returns a command that runs `arguments`, which must not be empty, with the work directory, the
/// course file and `device` in its environment. For `ctest --preset`, also sets its directory.
Command make_exec_command(const Checkout& checkout, Device device,
                          const std::vector<std::string>& arguments);

/// Returns a gdb command that runs `program` and stops once in each lab:: function of `source`.
/// Recreates the temporary directory of `program`.
Command make_gdb_command(const fs::path& program, const fs::path& source,
                         const RunOptions& run_options);

}  // namespace clinic
