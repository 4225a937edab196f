// Detects that an exercise has been saved, by polling its content. A directory that is mounted from
// Windows or macOS sends no events, and its timestamps may be coarse or late.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "harness/course/workspace.hpp"

namespace clinic {

class ExerciseWatcher {
 public:
  /// Takes the current content of the exercise as the baseline.
  ExerciseWatcher(Workspace workspace, LabSpec lab);

  /// Discards any change so far.
  void reset_baseline() { reported_fingerprint_ = polled_fingerprint_ = read_fingerprint(); }

  /// Returns true once for each change, when two consecutive polls have read the same content, so
  /// that a partly written file is not reported.
  bool poll_change();

 private:
  /// Returns nothing while the file is missing or unreadable, as it may be during a save.
  std::optional<std::string> read_fingerprint() const;

  Workspace workspace_;
  LabSpec lab_;
  std::optional<std::string> polled_fingerprint_ = read_fingerprint();
  std::optional<std::string> reported_fingerprint_ = polled_fingerprint_;
};

}  // namespace clinic
