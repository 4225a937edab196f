// A student's work directory. NN-name/ contains a lab's exercise.cpp, answers.md and metadata.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/contract/exercise_sources.hpp"
#include "harness/contract/lab_spec.hpp"
#include "platform/archive.hpp"

namespace clinic {

constexpr const char* kAnswersFile = "answers.md";
constexpr const char* kStartedFile = "started.json";

/// Returns a SHA-256 digest of the names and contents of `sources`.
std::string compute_fingerprint(const NamedContents& sources);
/// Returns a warning if `start_record`, the content of a started.json, is corrupt or has a
/// different revision from `lab`.
std::optional<std::string> format_revision_warning(const std::string& start_record,
                                                   const LabSpec& lab);

/// Returns whether `name` is a C++ source file, a header or answers.md.
bool is_source_or_answers_file(const std::filesystem::path& name);

class Workspace {
 public:
  explicit Workspace(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path get_lab_directory(const LabSpec& lab) const { return root_ / lab.id; }
  std::filesystem::path get_exercise_path(const LabSpec& lab) const {
    return get_lab_directory(lab) / kExerciseFile;
  }
  std::filesystem::path get_answers_path(const LabSpec& lab) const {
    return get_lab_directory(lab) / kAnswersFile;
  }
  /// Returns the path of started.json, which records the revision of the copied starter.
  std::filesystem::path get_start_record_path(const LabSpec& lab) const {
    return get_lab_directory(lab) / kStartedFile;
  }

  bool has_started(const LabSpec& lab) const;
  /// Returns the lab's C++ sources and headers, keyed by path relative to the lab's directory.
  NamedContents read_sources(const LabSpec& lab) const;
  std::string get_fingerprint(const LabSpec& lab) const {
    return compute_fingerprint(read_sources(lab));
  }

  /// Creates exercise.cpp and answers.md unless they exist. Returns true if it created
  /// exercise.cpp.
  bool start_lab(const LabSpec& lab) const;
  /// Restores the starter. Returns the backup's path, or nullopt if the exercise was missing or
  /// unmodified.
  std::optional<std::filesystem::path> reset_exercise(const LabSpec& lab) const;

  /// Returns format_revision_warning() for the lab's started.json, or nullopt if that is missing.
  std::optional<std::string> get_revision_warning(const LabSpec& lab) const;

 private:
  void copy_starter(const LabSpec& lab) const;

  std::filesystem::path root_;
};

}  // namespace clinic
