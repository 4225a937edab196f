#include "platform/process_stats.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>

#include "platform/error.hpp"

namespace clinic {
namespace {

std::filesystem::path get_proc_directory(pid_t process) { return fmt::format("/proc/{}", process); }

double parse_field_value(const std::string& line) {
  return std::stod(line.substr(line.find(':') + 1));
}

std::optional<MemoryUsage> read_status(const std::filesystem::path& task) {
  std::ifstream status(task / "status");
  MemoryUsage usage;
  for (std::string line; std::getline(status, line);) {
    usage.waits_for_disk |= line.starts_with("State:\tD");
    if (line.starts_with("VmHWM:")) usage.peak = parse_field_value(line) / 1024;
    if (line.starts_with("VmRSS:")) usage.resident = parse_field_value(line) / 1024;
    if (line.starts_with("RssFile:")) usage.mapped = parse_field_value(line) / 1024;
    if (line.starts_with("Threads:")) usage.threads = static_cast<int>(parse_field_value(line));
  }
  return usage.resident > 0 ? std::optional(usage) : std::nullopt;
}

Seconds read_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return Seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::optional<MemoryUsage> get_memory_usage(pid_t process) {
  if (const auto usage = read_status(get_proc_directory(process))) return usage;
  // A main thread that has exited reports no memory, although other threads may still be running.
  std::error_code error_code;
  for (std::filesystem::directory_iterator task(get_proc_directory(process) / "task", error_code),
       end;
       task != end; task.increment(error_code)) {
    if (const auto usage = read_status(*task)) return usage;
  }
  return std::nullopt;
}

CpuTimes cpu_times(pid_t process) {
  using std::chrono::nanoseconds;
  clockid_t clock = 0;
  const Seconds all = ::clock_getcpuclockid(process, &clock) == 0 ? read_clock(clock) : Seconds(0);
  int64_t running = 0;
  int64_t queued = 0;
  std::ifstream(get_proc_directory(process) / "schedstat") >> running >> queued;
  return {all, running > 0 ? nanoseconds(running) : all, nanoseconds(queued)};
}

Mebibytes get_own_peak_memory() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Seconds get_thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

Mebibytes get_written_mebibytes(pid_t process) {
  std::ifstream io(get_proc_directory(process) / "io");
  double bytes = 0;
  for (std::string line; std::getline(io, line);) {
    // write_bytes includes writes through memory mappings.
    if (line.starts_with("wchar:") || line.starts_with("write_bytes:")) {
      bytes = std::max(bytes, parse_field_value(line));
    }
  }
  return bytes / kBytesPerMebibyte;
}

std::vector<int> get_allowed_cores() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

void pin_to_current_core() {
  cpu_set_t mask{};
  CPU_SET(::sched_getcpu(), &mask);
  if (::sched_setaffinity(0, sizeof mask, &mask) != 0)
    throw Error("cannot pin the thread to one core: {}", get_errno_message());
}

int64_t count_oom_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (int64_t value = 0; counters >> name >> value;) {
    if (name == "oom_kill") return value;
  }
  return 0;
}

bool has_loaded_library(pid_t process, std::string_view library) {
  std::ifstream maps(get_proc_directory(process) / "maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.contains(library)) return true;
  }
  return false;
}

}  // namespace clinic
