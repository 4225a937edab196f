// Reads a batch of submissions and stores the exercises in it.
#pragma once

#include "harness/course/course_file.hpp"
#include "harness/grading/batch_archive.hpp"
#include "harness/grading/grade_store.hpp"
#include "harness/grading/submission_files.hpp"

namespace clinic {

class SubmissionImporter {
 public:
  /// Imports only `labs`, and writes their files to `store`.
  SubmissionImporter(const GradeStore& store, const Course& course,
                     const std::vector<CourseLab>& labs)
      : store_(store), course_(course), labs_(labs) {}

  /// Imports `submissions`, a directory or archive with one entry per student. Throws Error if it
  /// has no entries, is corrupt or exceeds the limits. An error in an entry affects only that
  /// entry.
  SubmissionBatch read_batch(const fs::path& submissions) const;
  /// Imports `submission`, one student's directory or archive.
  SubmissionBatch read_single_submission(const fs::path& submission) const;

 private:
  SubmissionBatch read_entries(const fs::path& root, const std::string& batch_name,
                               const UnpackFailures& failures) const;
  Entry read_entry(const fs::path& path) const;
  Entry read_loose_files(const std::vector<fs::path>& paths) const;
  void add_lab_submissions(const SubmissionFiles& collected, Entry& entry) const;
  std::vector<fs::path> find_exercises(const NamedContents& files) const;
  LabSubmission store_submission(const NamedContents& files, const fs::path& exercise,
                                 const LabSpec& lab) const;
  std::vector<std::string> get_lab_ids() const;
  bool is_lab(const fs::path& name) const;
  bool is_wrapper_directory(const fs::path& directory, const std::string& batch_name) const;

  const GradeStore& store_;
  const Course& course_;
  const std::vector<CourseLab>& labs_;
};

}  // namespace clinic
