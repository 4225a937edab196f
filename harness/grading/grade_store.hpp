// Persistent storage for a class. Records are written atomically and are immutable, so a run may be
// killed at any point, and two stores merge by copying files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/contract/program_options.hpp"
#include "harness/grading/roster.hpp"
#include "harness/grading/submission_batch.hpp"
#include "harness/results/result.hpp"
#include "platform/archive.hpp"
#include "platform/file_lock.hpp"
#include "platform/files.hpp"

namespace clinic {

/// The settings under this name are written by resolve_class_targets().
constexpr const char* kTargetsDirectory = "targets";

/// The result of one check of an exercise, before course weights are applied.
struct StoredResult {
  LabResult result;
  uint64_t seed = 0;
  std::string time;
  nlohmann::json machine;
  /// The name of the entry whose student appealed. Empty if the result applies to all students.
  std::string appeal_entry;
};

class GradeStore {
 public:
  explicit GradeStore(const fs::path& root) : root_(root), records_directory_(root / "records") {}

  const fs::path& get_root() const { return root_; }
  bool exists() const { return fs::exists(root_ / "class.json"); }
  /// Records the seed, data set and device in `options`, unless the class already exists. Throws
  /// Error if the directory contains other files that grading would overwrite.
  void create(const RunOptions& options) const;
  /// Returns the options recorded by create(). Throws Error if the class does not exist.
  RunOptions read_run_options() const;
  /// Locks the store. Required for multi-file updates and read-modify-write sequences.
  FileLock acquire_lock() const { return FileLock(root_ / ".lock"); }

  /// Stores `sources` and returns their fingerprint, the key for read_sources().
  std::string store_sources(const NamedContents& sources) const;
  /// Stores `text` and returns its hash, the key for read_answers().
  std::string store_answers(const std::string& text) const;
  NamedContents read_sources(const std::string& fingerprint) const;
  std::string read_answers(const std::string& hash) const;

  /// Appends `batch` to the history, unless it equals the latest batch.
  void add_batch(const SubmissionBatch& batch) const;
  /// Marks the latest batch as withdrawn and returns it. Its record is not deleted. Throws Error if
  /// there is no batch.
  SubmissionBatch withdraw_latest_batch() const;
  /// Returns the batches that are not withdrawn, oldest first.
  std::vector<SubmissionBatch> read_batches() const;

  /// Stores `document`, a result file with one lab, for the exercise with `fingerprint`.
  void add_result(const std::string& fingerprint, nlohmann::json document,
                  const std::string& appeal_entry) const;
  /// Returns the exercise's results for all revisions of `lab`, oldest first.
  std::vector<StoredResult> read_results(const LabSpec& lab, const std::string& fingerprint) const;
  /// Returns whether any exercise has a result for `lab.revision`.
  bool has_results(const LabSpec& lab) const;

  /// Returns the persistent setting `name`, such as "roster", or null if it was never written.
  nlohmann::json read_setting(const std::string& name) const;
  void write_setting(const std::string& name, const nlohmann::json& value) const;
  std::optional<Roster> read_roster() const;

  /// Copies the records, roster and course setting that this store lacks from `other`. Throws Error
  /// if `other` has different run options or calibrated targets.
  void merge(const GradeStore& other) const;

 private:
  std::vector<fs::path> list_batch_records() const;

  fs::path root_;
  fs::path records_directory_;
};

}  // namespace clinic
