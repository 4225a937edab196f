// A denylist of system calls. An allowlist is impractical, because the GPU driver's requirements
// are undocumented.
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>
#include <sstream>

#include "harness/sandbox/restrictions.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr uint32_t kDeny = SCMP_ACT_ERRNO(EPERM);
constexpr uint32_t kNotImplemented = SCMP_ACT_ERRNO(ENOSYS);
constexpr uint32_t kFakeSuccess = SCMP_ACT_ERRNO(0);

/// The kernel reads only the low 32 bits of most arguments, so the comparison must mask the rest.
scmp_arg_cmp match_equal(unsigned argument, uint32_t value, uint32_t mask = UINT32_MAX) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

scmp_arg_cmp match_not_equal(unsigned argument, uint32_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

class Filter {
 public:
  /// `names` are separated by spaces. Those that this architecture lacks are skipped.
  void add_rule(uint32_t action, const char* names,
                const std::vector<scmp_arg_cmp>& conditions = {}) {
    std::istringstream stream(names);
    for (std::string name; stream >> name;) {
      const int number = ::seccomp_syscall_resolve_name(name.c_str());
      if (number == __NR_SCMP_ERROR) throw Error("libseccomp does not know the call {}", name);
      if (number >= 0) add_rule(action, number, conditions);
    }
  }

  void add_rule(uint32_t action, int number, const std::vector<scmp_arg_cmp>& conditions = {}) {
    require(::seccomp_rule_add_array(context_.get(), action, number, conditions.size(),
                                     conditions.data()));
  }

  void enforce() { require(::seccomp_load(context_.get())); }

 private:
  static void require(int result) {
    if (result < 0)
      throw Error("cannot apply the seccomp filter: {}", std::generic_category().message(-result));
  }

  std::unique_ptr<void, void (*)(void*)> context_{::seccomp_init(SCMP_ACT_ALLOW),
                                                  ::seccomp_release};
};

/// Unix stream sockets can be created, because NVIDIA's driver listens on one, but cannot connect
/// or accept. The judge passes in connected sockets for its mirror.
void deny_network(Filter& filter) {
  constexpr uint32_t kTypeBits = 0xF;
  filter.add_rule(kDeny, "socket socketpair", {match_not_equal(0, AF_UNIX)});
  for (const int type : {SOCK_DGRAM, SOCK_RAW}) {
    filter.add_rule(kDeny, "socket socketpair", {match_equal(1, type, kTypeBits)});
  }
  filter.add_rule(kDeny, "accept accept4");
  filter.add_rule(SCMP_ACT_ERRNO(ENOENT),
                  "connect");  // The driver expects this if its daemon is absent.
}

void deny_process_access(Filter& filter) {
  filter.add_rule(kDeny, "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo",
                  {match_not_equal(0, ::getpid())});
  filter.add_rule(kDeny, "prlimit64 sched_setaffinity", {match_not_equal(0, 0)});
  filter.add_rule(kDeny,
                  "tkill ptrace process_vm_readv process_vm_writev perf_event_open setpriority "
                  "ioprio_set sched_setattr sched_setparam sched_setscheduler migrate_pages");
  // These make the kernel send a signal on the caller's behalf.
  for (const int command : {F_SETOWN, F_SETOWN_EX, F_SETLEASE}) {
    filter.add_rule(kDeny, "fcntl", {match_equal(1, command)});
  }
  for (const int request : {FIOSETOWN, SIOCSPGRP})
    filter.add_rule(kDeny, "ioctl", {match_equal(1, request)});
}

void deny_process_creation(Filter& filter, Role role) {
  filter.add_rule(kDeny, "setsid setpgid unshare setns");
  for (const int option : {PR_SET_PDEATHSIG, PR_SET_DUMPABLE}) {
    filter.add_rule(kDeny, "prctl", {match_equal(0, option)});
  }
  if (role == Role::kTool) return;
  // A child's time and memory would not be measured. SIGSYS lets the judge report the attempt. A
  // GPU run gets EPERM instead, because the driver may try to start an optional helper.
  const uint32_t action = role == Role::kRun ? SCMP_ACT_TRAP : kDeny;
  filter.add_rule(action, "fork vfork");
  filter.add_rule(action, "clone", {match_equal(0, 0, CLONE_THREAD)});
  // Memory that is not counted as resident. The driver needs it.
  if (role == Role::kRun) filter.add_rule(kNotImplemented, "memfd_create");
}

/// Denies state that could outlive the run and that Landlock does not control.
void deny_persistent_state(Filter& filter, Role role) {
  filter.add_rule(kDeny,
                  "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl "
                  "mq_open mq_unlink add_key request_key keyctl bpf userfaultfd syslog "
                  "chown fchown lchown fchownat setxattr lsetxattr fsetxattr removexattr "
                  "lremovexattr fremovexattr inotify_init inotify_init1 fanotify_init");
  constexpr uint32_t kSetFileFlags = 0x40086602;       // FS_IOC_SETFLAGS
  constexpr uint32_t kSetFileAttributes = 0x401C5820;  // FS_IOC_FSSETXATTR
  for (const uint32_t request : {kSetFileFlags, kSetFileAttributes}) {
    filter.add_rule(kDeny, "ioctl", {match_equal(1, request)});
  }
  if (role == Role::kTool) return;  // A linker must make its output executable.
  // Copying a file makes these calls, so they succeed without effect.
  filter.add_rule(kFakeSuccess, "chmod fchmod fchmodat utime utimes futimesat utimensat");
  if (role == Role::kRun) filter.add_rule(SCMP_ACT_ERRNO(EOPNOTSUPP), "fallocate");
}

/// Before Linux 6.2, Landlock does not control truncation.
void deny_truncation(Filter& filter) {
  filter.add_rule(kDeny, "truncate");
  for (const int mode : {O_RDONLY, O_ACCMODE}) {
    filter.add_rule(kDeny, "open", {match_equal(1, O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
    filter.add_rule(kDeny, "openat", {match_equal(2, O_TRUNC | mode, O_TRUNC | O_ACCMODE)});
  }
}

/// Returns ENOSYS for the system calls added since Linux 5.1, including io_uring and clone3. They
/// could bypass the rules above, and libraries fall back to older calls.
void deny_new_syscalls(Filter& filter) {
  constexpr int kFirstNewSyscall = 424;
  constexpr int kSyscallNumberLimit = 600;
  for (int number = kFirstNewSyscall; number < kSyscallNumberLimit; ++number)
    filter.add_rule(kNotImplemented, number);
}

}  // namespace

void apply_seccomp_filter(const Policy& policy) {
  const Role role = policy.role;
  Filter filter;
  deny_network(filter);
  deny_process_access(filter);
  // OpenMP makes this call as it starts, and does not expect a refusal.
  if (policy.one_core) filter.add_rule(kFakeSuccess, "sched_setaffinity", {{0, SCMP_CMP_EQ, 0, 0}});
  deny_process_creation(filter, role);
  deny_persistent_state(filter, role);
  if (policy.sandbox_mode == SandboxMode::kFull && get_landlock_version() < 3)
    deny_truncation(filter);
  deny_new_syscalls(filter);
  filter.enforce();
}

}  // namespace clinic
