// Uniform traversal of the files in a directory or an archive.
#pragma once

#include <filesystem>

#include "platform/archive.hpp"

namespace clinic {

/// Returns whether `name` is hidden, or is operating-system metadata (__MACOSX, lost+found).
bool is_ignored_name(const std::filesystem::path& name);

/// Calls `visit` for each file, recursively and in unspecified order, skipping paths for which
/// is_ignored_name() holds. Links in an archive are passed to `on_link` instead. Throws Error above
/// 10 million files or 16 directory levels.
void for_each_stored_file(const std::filesystem::path& directory_or_archive,
                          const FileVisitor& visit, const NameVisitor& on_link = {});

}  // namespace clinic
