#include "harness/app/exercise_watcher.hpp"

namespace clinic {

ExerciseWatcher::ExerciseWatcher(Workspace workspace, LabSpec lab)
    : workspace_(std::move(workspace)), lab_(std::move(lab)) {}

bool ExerciseWatcher::poll_change() {
  const std::optional<std::string> fingerprint = read_fingerprint();
  const bool is_stable = fingerprint == std::exchange(polled_fingerprint_, fingerprint);
  if (!is_stable || !fingerprint || fingerprint == reported_fingerprint_) return false;
  reported_fingerprint_ = fingerprint;
  return true;
}

std::optional<std::string> ExerciseWatcher::read_fingerprint() const {
  try {
    if (!workspace_.has_started(lab_)) return std::nullopt;
    return workspace_.get_fingerprint(lab_);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace clinic
