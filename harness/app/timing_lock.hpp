// Mutual exclusion between commands that measure time.
#pragma once

#include "platform/file_lock.hpp"

namespace clinic {

/// Blocks until no other command of this checkout measures time on the same host and cores.
FileLock acquire_timing_lock();

}  // namespace clinic
