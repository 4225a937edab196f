// Collects the candidate exercise files of one entry, including those in nested archives.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/archive.hpp"

namespace clinic {

struct SubmissionFiles {
  /// Keyed by path, starting with the entry's name. An archive appears as a directory.
  NamedContents files;
  std::vector<std::string> problems;
  bool includes_all_directories = false;  ///< Whether files outside lab directories were also read.
};

/// Reads the C++ files, answers and records in the directories of `entry` named in `labs`, or in
/// all directories if `labs` is empty. An exercise.cpp elsewhere is listed without its content.
/// Symbolic links are not followed. A corrupt or oversized archive yields a problem and no files.
/// `name`, if not empty, replaces the entry's name in the result.
SubmissionFiles read_submission_files(const std::filesystem::path& entry,
                                      const std::vector<std::string>& labs,
                                      const std::filesystem::path& name = {});

}  // namespace clinic
