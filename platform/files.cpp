#include "platform/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <sstream>

#include "platform/descriptor.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

void write(const fs::path& file, std::string_view content, std::ios::openmode mode) {
  std::ofstream out(file, std::ios::binary | mode);
  out << content;
  out.close();
  if (!out) throw Error("cannot write {}: {}", file.string(), get_errno_message());
}

}  // namespace

std::string read_all_bytes(const ByteSource& source, std::optional<size_t> max_mebibytes,
                           std::string_view description) {
  std::string content;
  source([&](std::string_view chunk) {
    content += chunk;
    if (max_mebibytes && content.size() > *max_mebibytes << 20U)
      throw Error("{} exceeds the {} MiB limit", description, *max_mebibytes);
  });
  return content;
}

std::string read_file(const fs::path& file, std::optional<size_t> max_mebibytes) {
  return read_all_bytes([&](const ByteSink& sink) { read_in_chunks(file, sink); }, max_mebibytes);
}

void read_in_chunks(const fs::path& file, const ByteSink& sink) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw Error("cannot read {}: {}", file.string(), get_errno_message());
  std::array<char, size_t{64} * 1024> chunk;
  while (in.read(chunk.data(), chunk.size()).gcount() > 0) {
    sink({chunk.data(), static_cast<size_t>(in.gcount())});
  }
}

void write_file(const fs::path& file, std::string_view content) {
  write(file, content, std::ios::trunc);
}

void append_file(const fs::path& file, std::string_view content) {
  write(file, content, std::ios::app);
}

void replace_file(const fs::path& file, std::string_view content) {
  replace_file_with(file,
                    [&](const fs::path& temporary_file) { write_file(temporary_file, content); });
}

void replace_file_with(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  const fs::path temporary_file = fmt::format("{}.{}.part", file.string(), ::getpid());
  try {
    write(temporary_file);
    if (::rename(temporary_file.c_str(), file.c_str()) != 0)
      throw Error("cannot write {}: {}", file.string(), get_errno_message());
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary_file, ignored);
    throw;
  }
}

fs::path move_to_backup(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path name = fmt::format("{}.backup-{}", file.string(), number);
    // O_EXCL reserves the name against concurrent commands.
    const Descriptor reserved_file(
        ::open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (reserved_file.is_open()) {
      fs::rename(file, name);
      return name;
    }
    if (errno != EEXIST) throw Error("cannot write {}: {}", name.string(), get_errno_message());
  }
}

std::vector<fs::path> list_directory(const fs::path& directory) {
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::string to_lower_case(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

std::string replace_all(const std::string& text, const std::string& from, const std::string& to) {
  std::string result;
  size_t copied_length = 0;
  for (size_t match_index = 0; (match_index = text.find(from, copied_length)) != std::string::npos;
       copied_length = match_index + from.size()) {
    result.append(text, copied_length, match_index - copied_length).append(to);
  }
  return result.append(text, copied_length);
}

std::vector<std::string> split_lines(const std::string& text) {
  std::istringstream stream(replace_all(text, "\r\n", "\n"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string format_path(const fs::path& path) {
  const fs::path relative = fs::absolute(path).lexically_relative(fs::current_path());
  return relative.string().starts_with("..") ? path : relative;
}

bool is_within(const fs::path& path, const fs::path& directory) {
  const auto get_canonical_path = [](const fs::path& input) {
    std::error_code ignored;
    return (fs::weakly_canonical(fs::absolute(input), ignored) / "").native();
  };
  return get_canonical_path(path).starts_with(get_canonical_path(directory));
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  std::string pattern = fs::absolute(parent / "clinic-XXXXXX");
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot create {}: {}", pattern, get_errno_message());
  }
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() { remove_directory(path_); }

void remove_directory(const fs::path& directory) noexcept {
  std::error_code error_code;
  fs::remove_all(directory, error_code);
  if (!error_code) return;
  // A program may have created directories without read permission: restore it and retry.
  for (fs::recursive_directory_iterator entry(directory, error_code), end; entry != end;
       entry.increment(error_code)) {
    if (fs::is_directory(entry->symlink_status(error_code))) {
      fs::permissions(*entry, fs::perms::owner_all, error_code);
    }
  }
  fs::remove_all(directory, error_code);
}

void require_disk_space(const fs::path& directory) {
  // Larger than any file that a CPU check writes. Allocating detects an exhausted quota as well as
  // a full disk.
  constexpr off_t kRequiredBytes = off_t{32} * 1024 * 1024;
  std::string name = directory / "room-XXXXXX";
  const Descriptor file(::mkstemp(name.data()));
  const int error_number =
      file.is_open() ? ::posix_fallocate(file.get(), 0, kRequiredBytes) : errno;
  ::unlink(name.c_str());
  if (error_number != ENOSPC && error_number != EDQUOT) return;
  throw Error(
      "the disk that holds {} is full: free up space, or set TMPDIR to a directory on another disk",
      fs::temp_directory_path().string());
}

}  // namespace clinic
