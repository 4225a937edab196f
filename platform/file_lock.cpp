#include "platform/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "platform/error.hpp"
#include "platform/interrupt.hpp"

namespace clinic {

FileLock::FileLock(const std::filesystem::path& file, const std::function<void()>& on_wait)
    : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) throw Error("cannot open {}: {}", file.string(), get_errno_message());
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (on_wait) on_wait();
  while (::flock(file_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw Error("cannot lock {}: {}", file.string(), get_errno_message());
    throw_if_interrupted();
  }
}

}  // namespace clinic
