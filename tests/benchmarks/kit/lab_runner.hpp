// Single runs on one lab's fixture: of its programs, with and without the harness, and of others
// that mark their phases as those do.
#pragma once

#include "benchmark.hpp"
#include "harness/app/lab_session.hpp"
#include "recipes.hpp"

namespace clinic::benchmarks {

class LabRunner {
 public:
  /// Acquires the timing lock, and builds the lab's starter and solution.
  LabRunner(const SessionOptions& session_options, const LabSpec& lab);

  const LabSpec& lab() const { return fixture_.lab(); }
  fs::path program(Variant variant) const;
  /// Builds the solution as a diff changes it.
  fs::path build_patched(const fs::path& diff);
  /// The recipe's knobs for a comparison, with `changes`.
  Knobs knobs(const Knobs& changes = {}) const;

  /// Runs in the sandbox and with evidence, as in a check. Its evidence lasts until the next such
  /// run.
  RunRecord run(const fs::path& program, const RunSpec& spec);
  /// Runs with no sandbox, probe or evidence.
  RunRecord run_bare(const fs::path& program, const Knobs& knobs);
  /// Throws unless the command takes all its steps.
  RunRecord run_other(const Command& command);

  /// Returns the options of every run: the data, the mirror and the cache.
  ProgramOptions options(const Knobs& knobs) const;
  void clear_cache() const;

 private:
  const SessionOptions& session_options_;
  FileLock timing_lock_ = acquire_timing_lock();
  LabSession session_;
  LabFixture& fixture_;
  Launcher launcher_;
  TemporaryDirectory temporary_directory_;
};

}  // namespace clinic::benchmarks
