// Starts a lab's programs in the sandbox, and classifies their failures.
#pragma once

#include "datasets/connection_broker.hpp"
#include "harness/contract/program_options.hpp"
#include "harness/judge/monitor.hpp"
#include "harness/sandbox/sandbox.hpp"
#include "platform/files.hpp"

namespace clinic {

class Launcher {
 public:
  /// `starter` determines which libraries the lab's programs may read.
  Launcher(const LabSpec& lab, const fs::path& starter, SandboxMode sandbox_mode);

  /// Starts a run in the directory `options.evidence`. `broker` connects it to the mirror, and is
  /// null if the lab has none.
  Monitor start_run(const fs::path& program, const ProgramOptions& options,
                    const ConnectionBroker* broker) const;
  /// Starts the referee, which may read `scratch` and write to the directory of
  /// `options.trial_record`.
  Monitor start_referee(const fs::path& program, const ProgramOptions& options,
                        const fs::path& scratch) const;

  /// Returns the sandbox policy of a run of `program`, which may also access the given paths.
  Policy make_policy(const fs::path& program, Paths readable, Paths writable) const;

  /// Returns the backtrace of a failed run, if it printed one, followed by its output.
  std::string format_failure_output(const Monitor& monitor, const fs::path& program) const;

 private:
  Command make_command(const fs::path& program, const ProgramOptions& options, Paths readable,
                       Paths writable, const ConnectionBroker* broker) const;

  const LabSpec& lab_;
  SandboxMode confinement_;
  Paths libraries_;
  RunLimits limits_;
};

/// Throws Error if the host caused a program's failure: a full disk, a missing library, or a
/// sandbox that could not be set up. Pass `exit` only if none of the program's code is known to
/// have run.
void throw_if_host_error(const std::optional<ProcessExit>& exit, const std::string& output,
                         const fs::path& scratch);

/// Throws Error if the OOM killer ended a program whose peak memory was at most `allowed`.
void throw_if_host_out_of_memory(const std::optional<ProcessExit>& exit, Mebibytes allowed);

/// Returns the line of a failed program's `output` that states the cause.
std::string extract_failure_cause(std::string output);

}  // namespace clinic
