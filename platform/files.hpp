// File I/O, path and string helpers, and temporary directories.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clinic {

namespace fs = std::filesystem;

/// Receives a byte stream in chunks.
using ByteSink = std::function<void(std::string_view)>;
using ByteSource = std::function<void(const ByteSink&)>;

/// Returns all bytes of `source`. Throws Error, with `description` as its subject, as soon as the
/// size exceeds `max_mebibytes`.
std::string read_all_bytes(const ByteSource& source, std::optional<size_t> max_mebibytes = {},
                           std::string_view description = "the file");

std::string read_file(const fs::path& file, std::optional<size_t> max_mebibytes = {});
/// Streams `file` to `sink` in chunks of at most 64 KiB.
void read_in_chunks(const fs::path& file, const ByteSink& sink);
void write_file(const fs::path& file, std::string_view content);
void append_file(const fs::path& file, std::string_view content);

/// Replaces `file` atomically: writes a temporary file in the same directory and renames it.
void replace_file(const fs::path& file, std::string_view content);
/// Like replace_file(), but `write` produces the content at the temporary path that it is passed.
void replace_file_with(const fs::path& file, const std::function<void(const fs::path&)>& write);

/// Renames `file` to the first unused FILE.backup-N, and returns that path.
fs::path move_to_backup(const fs::path& file);

/// Returns the entries of `directory`, sorted by name, without hidden ones.
std::vector<fs::path> list_directory(const fs::path& directory);

/// Converts ASCII letters only. Intended for comparing file names.
std::string to_lower_case(std::string name);

std::string replace_all(const std::string& text, const std::string& from, const std::string& to);

/// Splits `text` at LF or CRLF. The lines do not include their terminators.
std::vector<std::string> split_lines(const std::string& text);

/// Returns `path` relative to the current directory if it is inside it, and otherwise unchanged.
std::string format_path(const fs::path& path);

/// Returns whether `path` is `directory` or is inside it, after resolving symbolic links.
bool is_within(const fs::path& path, const fs::path& directory);

/// Removes `directory` recursively, ignoring errors.
void remove_directory(const fs::path& directory) noexcept;

/// Throws Error if less than 32 MiB can be allocated in the temporary directory `directory`.
void require_disk_space(const fs::path& directory);

/// Creates a directory that only its owner can access, and removes it recursively on destruction.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const fs::path& parent = fs::temp_directory_path());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace clinic
