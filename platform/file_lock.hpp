// An inter-process lock based on flock().
#pragma once

#include <filesystem>
#include <functional>

#include "platform/descriptor.hpp"

namespace clinic {

/// Holds an exclusive lock on a file, creating it if needed, until destruction. The kernel releases
/// the lock when the process exits, so a killed process leaves no stale lock.
class [[nodiscard("a lock with no name ends at the ';'. Give it one")]] FileLock {
 public:
  /// Blocks until the lock is acquired. Calls `on_wait` once if another process holds it.
  explicit FileLock(const std::filesystem::path& file, const std::function<void()>& on_wait = {});

 private:
  Descriptor file_;
};

}  // namespace clinic
