// Tracks a student's progress through the labs. No grade depends on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/course/workspace.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// The content of NN-name/progress.json.
struct LabHistory {
  size_t shown_hint_count = 0;
  bool has_passed = false;  ///< Whether any check has passed.
  // The remaining members describe the most recent check.
  std::string fingerprint;
  int revision = 0;
  std::string verdict;
  double score = 0;
  double max_score = 0;

  void record_check(const LabResult& result, const std::string& source_fingerprint);
};

/// Returns a default LabHistory if the file is missing or corrupt.
LabHistory read_history(const Workspace& workspace, const LabSpec& lab);
void write_history(const Workspace& workspace, const LabSpec& lab, const LabHistory& history);

enum class LabState : uint8_t {
  kNotStarted,
  kUnchecked,
  kChanged,
  kFailed,
  kInconclusive,
  kPassed
};

struct LabProgress {
  LabSpec lab;
  LabState state = LabState::kNotStarted;
  LabHistory history;

  /// Returns text such as "passed" or "6 of 10 points".
  std::string format_state() const;
};

LabProgress get_lab_progress(const Workspace& workspace, const LabSpec& lab);

/// Records `lab` as the current lab. Ignores write errors, since `workspace` may be read-only.
void set_current_lab(const Workspace& workspace, const LabSpec& lab);

struct CourseProgress {
  CourseProgress(const Workspace& workspace, const std::vector<LabSpec>& all_labs);

  /// Returns the lab recorded by set_current_lab(), else the first started lab, else the first lab.
  const LabProgress& get_current_lab() const { return labs.at(current_index_); }
  /// Returns the current lab unless it is passed, else the next graded lab that is not passed,
  /// wrapping around. Returns nullptr if there is none.
  const LabProgress* find_next_lab() const;

  std::vector<LabProgress> labs;

 private:
  size_t current_index_ = 0;
};

}  // namespace clinic
