#include "harness/sandbox/denial_trace.hpp"

#include <seccomp.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <map>
#include <memory>

#include "harness/sandbox/policy.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

/// The pinned kernel headers predate PTRACE_GET_SYSCALL_INFO (Linux 5.3). The request number and
/// the layout of the struct are those of ptrace(2).
constexpr int kGetSyscallInfo = 0x420E;

struct SyscallInfo {
  enum class Operation : uint8_t { kNone, kEntry, kExit };

  Operation operation;
  alignas(uint32_t) uint32_t architecture;
  uint64_t instruction_pointer;
  uint64_t stack_pointer;
  int64_t number_or_result;
  std::array<uint64_t, 6> arguments;
};

std::string read_string(pid_t thread, uint64_t address) {
  std::ifstream memory(fmt::format("/proc/{}/mem", thread));
  std::string text;
  std::getline(memory.seekg(static_cast<std::streamoff>(address)), text, '\0');
  return text;
}

void report_denial(pid_t thread, const SyscallInfo& entry, int64_t error) {
  constexpr std::array<std::string_view, 7> kCallsWithPathFirst = {
      "open", "creat", "execve", "mkdir", "mknod", "truncate", "unlink"};
  constexpr std::array<std::string_view, 4> kCallsWithPathSecond = {"openat", "mkdirat", "mknodat",
                                                                    "unlinkat"};
  if (error != EACCES && error != EPERM && error != ENOSYS) return;
  const std::unique_ptr<char, void (*)(void*)> name(
      ::seccomp_syscall_resolve_num_arch(entry.architecture,
                                         static_cast<int>(entry.number_or_result)),
      std::free);
  std::string call = name ? name.get() : fmt::format("system call {}", entry.number_or_result);
  if (call == "clone3") return;  // glibc tries it for each new thread, and falls back to clone.
  const bool has_path_second = std::ranges::count(kCallsWithPathSecond, call) > 0;
  if (has_path_second || std::ranges::count(kCallsWithPathFirst, call) > 0)
    call += ' ' + read_string(thread, entry.arguments.at(has_path_second ? 1 : 0));
  fmt::print(stderr, "{}{}\n", kDenialTag, call);
}

/// Returns the wait status of `child`.
int trace_until_exit(pid_t child) {
  constexpr int kSyscallStop = SIGTRAP | 0x80;
  std::map<pid_t, SyscallInfo> entries;
  for (int status = 0;;) {
    const pid_t thread = ::waitpid(-1, &status, __WALL);
    if (thread < 0) throw Error("cannot trace the program: {}", get_errno_message());
    if (!WIFSTOPPED(status)) {
      if (thread == child) return status;
      continue;
    }
    const int signal = WSTOPSIG(status);
    SyscallInfo info{};
    if (signal == kSyscallStop)
      ::ptrace(static_cast<__ptrace_request>(kGetSyscallInfo), thread, sizeof info, &info);
    if (info.operation == SyscallInfo::Operation::kEntry) entries[thread] = info;
    if (info.operation == SyscallInfo::Operation::kExit && entries.contains(thread))
      report_denial(thread, entries.at(thread), -info.number_or_result);
    const bool is_tracing_stop = signal == kSyscallStop || signal == SIGTRAP || signal == SIGSTOP;
    ::ptrace(PTRACE_SYSCALL, thread, nullptr, is_tracing_stop ? 0 : signal);
  }
}

}  // namespace

void continue_as_traced_child() {
  const pid_t child = ::fork();
  if (child < 0) throw Error("cannot fork the traced program: {}", get_errno_message());
  if (child == 0) {
    if (::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0)
      throw Error("ptrace is unavailable: {}", get_errno_message());
    ::raise(SIGSTOP);
    return;
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFSTOPPED(status)) {
    ::ptrace(PTRACE_SETOPTIONS, child, nullptr,
             PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL);
    ::ptrace(PTRACE_SYSCALL, child, nullptr, 0);
    status = trace_until_exit(child);
  }
  constexpr int kSignalStatusBase = 128;
  std::_Exit(WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status));
}

}  // namespace clinic
