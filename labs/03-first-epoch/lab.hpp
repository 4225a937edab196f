// Lab 03: the provided functions, and the interface that your exercise must implement.
#pragma once

#include <filesystem>
#include <string>

#include "harness/runtime/hooks.hpp"
#include "platform/file_lock.hpp"

namespace lab {

namespace fs = std::filesystem;

struct Site {
  /// The data set's URL, a .tar.gz. Its publisher may change the file at any time.
  std::string url;
  /// An empty directory that is private to this run, and is deleted afterwards.
  fs::path temporary;
  /// A directory that persists after the run. Other runs use it too, possibly concurrently.
  fs::path cache;
};

/// You define this. Returns a directory that contains the archive's extracted files.
fs::path prepare_dataset(const Site& site);

// The functions below throw std::runtime_error on failure.

/// Downloads `url` into `file`. If the connection drops, the bytes already received stay in `file`.
void fetch(const std::string& url, const fs::path& file);

/// Returns the ETag of `url`, which on this server is the file's SHA-256. The request transfers
/// none of the file's contents.
std::string remote_sha256(const std::string& url);

std::string sha256_of(const fs::path& file);

/// Extracts the .tar.gz `archive` into `directory`, creating it if necessary. Each file
/// appears atomically, replacing any file of the same name.
void unpack(const fs::path& archive, const fs::path& directory);

/// Atomically renames `from` to `to`, replacing any file of that name. A reader sees the old file
/// or the new one, never a partial file. Both paths must be on the same file system.
void atomic_rename(const fs::path& from, const fs::path& to);

/// `const FileLock lock(path);` blocks until no other process holds a lock on `path`, and holds the
/// lock until the end of the enclosing scope, or until the process terminates. It creates an empty
/// file at `path` if none exists. Use a dedicated lock file: a file that is removed or replaced
/// loses its lock.
using clinic::FileLock;

}  // namespace lab
