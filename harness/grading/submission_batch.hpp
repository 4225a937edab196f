// The metadata of one batch of submissions. GradeStore stores the file contents separately.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "harness/grading/submitter.hpp"

namespace clinic {

/// The exercise for one lab in an entry.
struct LabSubmission {
  std::string lab_id;
  std::string directory;     ///< Relative to the batch's root.
  std::string fingerprint;   ///< The hash of the source files.
  std::string answers_hash;  ///< Empty if the student wrote no answers.
  bool is_starter = false;
  std::string note;
};

/// The JSON keys are part of the class directory format and must not change.
void to_json(nlohmann::json& json, const LabSubmission& submission);
void from_json(const nlohmann::json& json, LabSubmission& submission);

/// A top-level directory or file in a batch. One student may have several.
struct Entry {
  std::string name;
  Submitter submitter;
  std::vector<LabSubmission> lab_submissions;
  /// Read errors. If there are any, `lab_submissions` may be incomplete.
  std::vector<std::string> problems;
};

/// The JSON keys are part of the class directory format and must not change.
void to_json(nlohmann::json& json, const Entry& entry);
void from_json(const nlohmann::json& json, Entry& entry);

struct SubmissionBatch {
  std::vector<std::string> labs;  ///< The IDs of the labs selected for import.
  std::vector<Entry> entries;
  std::vector<std::string> unassigned_files;  ///< Top-level files that are not entries.
};

/// The JSON keys are part of the class directory format and must not change.
void to_json(nlohmann::json& json, const SubmissionBatch& batch);
void from_json(const nlohmann::json& json, SubmissionBatch& batch);

}  // namespace clinic
