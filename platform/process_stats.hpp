// Memory, CPU and I/O statistics of a running process, and CPU affinity.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "platform/units.hpp"

namespace clinic {

struct MemoryUsage {
  Mebibytes resident = 0;  ///< VmRSS
  Mebibytes peak = 0;      ///< VmHWM. It is 0 under gVisor, which does not report it.
  Mebibytes mapped = 0;    ///< RssFile: the file-backed part of `resident`, such as code.
  int threads = 0;
  bool waits_for_disk = false;
};

/// Returns nullopt if `process` has exited.
std::optional<MemoryUsage> get_memory_usage(pid_t process);

/// Returns this process's peak RSS from getrusage(), including the peak before the last exec().
Mebibytes get_own_peak_memory();

/// CPU times since process start. On a kernel without schedstat, `main_thread` equals `all_threads`
/// and `main_queued` is 0.
struct CpuTimes {
  Seconds all_threads{0};
  Seconds main_thread{0};
  Seconds main_queued{0};  ///< Time on the run queue: runnable, but not running.
};

CpuTimes cpu_times(pid_t process);
/// Returns the CPU time of the calling thread.
Seconds get_thread_cpu_time();

/// Returns the total that `process` has written, to files or to any other descriptor.
Mebibytes get_written_mebibytes(pid_t process);

/// Returns the indices of the cores in this process's affinity mask.
std::vector<int> get_allowed_cores();

/// Pins the calling thread, and the threads that it creates later, to its current core.
void pin_to_current_core();

/// Returns the system-wide count of OOM kills, including those in other containers.
int64_t count_oom_kills();

bool has_loaded_library(pid_t process, std::string_view library);

}  // namespace clinic
