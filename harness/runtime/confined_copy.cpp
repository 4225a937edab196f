// Overrides rename(), link() and fchmod() from libc, so that they work in the sandbox.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "harness/runtime/judge_channel.hpp"
#include "platform/descriptor.hpp"

namespace {

namespace fs = std::filesystem;

/// A run's directories are on one file system, but Landlock ABI 1 denies moving a file between
/// directories, and a private root has one mount for each. Both cases fail with EXDEV. `operation`
/// is then retried on a copy in the directory of `to`, so that the file still appears atomically.
template <typename Operation>
int retry_with_local_copy(const char* from, const char* to, bool removes_source,
                          const Operation& operation) {
  const int first_result = operation(from);
  if (first_result == 0 || errno != EXDEV || !clinic::is_judged()) return first_result;
  const fs::path copy =
      (fs::path(to) / "").parent_path().concat(fmt::format(".{}.copy", ::syscall(SYS_gettid)));
  std::error_code error;
  fs::copy(from, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks, error);
  const int result = error ? -1 : operation(copy.c_str());
  const int error_number = error ? error.value() : errno;
  fs::remove_all(copy, error);
  if (result == 0 && removes_source) fs::remove_all(from, error);
  errno = error_number;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-exception-escape)
extern "C" int rename(const char* from, const char* to) noexcept {
  return retry_with_local_copy(from, to, /*removes_source=*/true, [&](const char* source) {
    return ::renameat(AT_FDCWD, source, AT_FDCWD, to);
  });
}

extern "C" int link(const char* from, const char* to) noexcept {
  return retry_with_local_copy(from, to, /*removes_source=*/false, [&](const char* source) {
    return ::linkat(AT_FDCWD, source, AT_FDCWD, to, 0);
  });
}

/// std::filesystem::copy_file creates a write-only file and then calls fchmod(). In the sandbox
/// that system call is a no-op, because the kernel cannot restrict it to the run's files. This
/// recreates the empty file with `mode` instead.
extern "C" int fchmod(int file, mode_t mode) noexcept {
  struct stat status{};
  const bool is_new_copy =
      ::fstat(file, &status) == 0 && status.st_size == 0 && status.st_mode == (S_IFREG | S_IWUSR);
  if (!clinic::is_judged() || !is_new_copy)
    return static_cast<int>(::syscall(SYS_fchmod, file, mode));

  std::error_code ignored;
  const auto name = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file), ignored);
  ::unlink(name.c_str());
  const clinic::Descriptor reopened(::open(name.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, mode));
  return ::dup2(reopened.get(), file) < 0 ? -1 : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-exception-escape)
