// The state that measuring commands share: labs with their data loaded and programs built.
#pragma once

#include <list>
#include <optional>

#include "harness/app/lab_programs.hpp"
#include "harness/app/result_file.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/machine.hpp"
#include "harness/report/progress.hpp"
#include "harness/report/terminal.hpp"
#include "harness/results/json_result.hpp"
#include "harness/sandbox/sandbox.hpp"
#include "platform/file_lock.hpp"

namespace clinic {

/// With kCalibrate and kGrade, the caller holds the timing lock, prints the machine description and
/// has applied any calibration to the labs. With kGrade, it also shows the progress.
enum class SessionMode : uint8_t { kCheck, kObserve, kCalibrate, kGrade };

struct SessionOptions {
  Checkout checkout;
  RunOptions run_options;
  TrustLevel trust_level = TrustLevel::kSelf;
  fs::path json_file;     ///< Empty for none.
  bool skip_cpu = false;  ///< Runs only the checks of `run_options.device`.
};

/// A lab with one fixture for each device that it runs on.
struct PreparedLab {
  /// An observation runs on the selected device. A check runs on the CPU, and then on the selected
  /// device if the lab has checks there; with `options.skip_cpu`, only on the latter.
  PreparedLab(LabSpec lab, const SessionOptions& options, SessionMode mode);

  LabSpec spec;
  std::list<LabFixture> fixtures;
};

/// Prints the inventory of the data set of `fixture`, unless it is generated or this process has
/// printed it already.
void print_inventory_once(const LabFixture& fixture, ProgressIndicator& progress);

/// Returns the source file of `variant`. Throws SubjectFailure if the exercise is missing, or if it
/// is untrusted and reached through a symbolic link.
fs::path resolve_source(const SessionOptions& options, const LabSpec& lab, Variant variant);

class LabSession {
 public:
  /// Validates `options`, then loads the data and builds the programs of `specs`. `variant` is the
  /// one that is needed besides the starter.
  LabSession(SessionOptions options, const std::vector<LabSpec>& specs, Variant variant,
             SessionMode mode);

  std::list<PreparedLab>& labs() { return labs_; }
  const SessionOptions& options() const { return options_; }
  const Machine& machine() const { return machine_; }
  const Palette& palette() const { return palette_; }

  /// Returns the starter and `variant`, which is built first if it is the exercise. Throws
  /// SubjectFailure.
  Programs prepare_programs(const LabSpec& lab, Variant variant);
  /// Builds `source` as an exercise of `lab`. Throws SubjectFailure.
  Programs build_exercise(const LabSpec& lab, const fs::path& source,
                          std::vector<std::string> flags = {});
  /// Judges `variant` by the lab's own points, without the course's weights.
  LabResult judge_variant(PreparedLab& lab, Variant variant);

  /// Returns a sink that shows each activity as "`lab_id` (`label`): activity".
  ProgressSink make_progress_sink(const std::string& lab_id, const std::string& label);
  /// Clears the progress line and prints `text` to stdout.
  void print(const std::string& text);

  template <typename Result>
  std::string format_json(const std::vector<Result>& results) const {
    return to_json(machine_, options_.run_options, results);
  }
  template <typename Result>
  void write_json(const std::vector<Result>& results) const {
    write_result_file(options_.json_file, format_json(results));
  }

 private:
  /// Sets the sandbox mode of `machine_`, and returns the strongest that the host supports.
  SandboxChoice set_up_sandbox(Variant variant);
  void prepare_labs(const std::vector<LabSpec>& specs, Variant variant);
  void show_progress(const std::string& activity);
  bool is_standalone() const {
    return mode_ == SessionMode::kCheck || mode_ == SessionMode::kObserve;
  }

  SessionOptions options_;
  std::list<PreparedLab> labs_;
  SessionMode mode_;
  Palette palette_ = get_palette(stdout);
  Machine machine_ = detect_machine(options_.run_options.device);
  ProgressIndicator progress_;
  TemporaryDirectory temporary_directory_;
  std::optional<FileLock> timing_lock_;
};

}  // namespace clinic
