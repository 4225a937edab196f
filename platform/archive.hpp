// Reading and writing of tar (optionally compressed) and zip archives of regular files.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {

class ArchiveError : public Error {
 public:
  ArchiveError(const fs::path& archive, std::string reason)
      : Error("archive {}: {}", archive.string(), reason), cause(std::move(reason)) {}

  std::string cause;  ///< The message without the archive's path.
};

/// Thrown when a limit of ExtractionLimits is exceeded.
class ExtractionLimitError : public Error {
  using Error::Error;
};

/// A file in an archive or under a directory.
struct StoredFile {
  std::filesystem::path name;  ///< A relative path without "." or "..".
  /// Streams the content. May be called once, and only from within the FileVisitor.
  ByteSource read;

  /// Writes the content to `directory / name`, atomically replacing any existing file.
  void copy_into(const std::filesystem::path& directory) const;
};

using FileVisitor = std::function<void(const StoredFile&)>;

/// Cumulative limits on file count and unpacked size. Several archives may share one instance.
class ExtractionLimits {
 public:
  ExtractionLimits(size_t max_files, size_t max_mebibytes)
      : max_files_(max_files), max_mebibytes_(max_mebibytes) {}

  /// Both functions throw ExtractionLimitError once the running total exceeds its limit.
  void count_file();
  void count_bytes(size_t bytes);

 private:
  size_t max_files_;
  size_t max_mebibytes_;
  size_t file_count_ = 0;
  size_t byte_count_ = 0;
};

using NameVisitor = std::function<void(const std::filesystem::path&)>;

struct ArchiveOptions {
  ExtractionLimits* limits = nullptr;  ///< Null means unlimited.
  /// Reads a zip through its central directory. This finds entries whose local header is corrupt,
  /// at the cost of keeping a record of every entry in memory.
  bool reads_central_directory = false;
  NameVisitor on_link;  ///< Called with the name of each symbolic or hard link.
  /// If set, called instead of throwing for each name that escapes the archive's root.
  NameVisitor on_unsafe_name;
};

/// Calls `visit` for each regular file, in archive order. Links are not followed. Throws
/// ArchiveError if `archive` is corrupt or a name escapes its root, and ExtractionLimitError if its
/// entries, visited or not, exceed `options.limits`.
void for_each_archived_file(const std::filesystem::path& archive, const FileVisitor& visit,
                            const ArchiveOptions& options = {});

/// Extracts `archive` into `directory`, creating it. Links are skipped, so no entry can be written
/// outside `directory`.
void unpack_archive(const std::filesystem::path& archive, const std::filesystem::path& directory);

enum class ArchiveFormat : uint8_t { kTarGz, kZip };

/// Maps a relative file name to the file's content.
using NamedContents = std::map<std::string, std::string>;

inline bool is_script(std::string_view content) { return content.starts_with("#!"); }

/// Returns an archive of `files` in which scripts are executable. The output is deterministic.
std::string pack_archive(const NamedContents& files, ArchiveFormat format);

}  // namespace clinic
