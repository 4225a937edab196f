// confine POLICY [COMMAND...]: applies the JSON policy to this process, and then replaces the
// process with COMMAND. Without a command, it only tests that the policy can be applied.
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "harness/sandbox/denial_trace.hpp"
#include "harness/sandbox/restrictions.hpp"
#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

/// systemd reserves this range for transient users, so no account has one of these IDs.
constexpr uid_t kFirstTransientUser = 61184;
constexpr uid_t kTransientUserCount = 4336;
constexpr rlim_t kMaxOpenFiles = 4096;
constexpr rlim_t kMaxOtherUserTasks = 4096;

void require(bool succeeded, std::string_view action) {
  if (!succeeded) throw Error("cannot {}: {}", action, get_errno_message());
}

void set_resource_limit(int resource, rlim_t max_value) {
  rlimit allowed{};
  ::getrlimit(resource, &allowed);
  allowed.rlim_cur = allowed.rlim_max = std::min(max_value, allowed.rlim_max);
  if (max_value > 0) require(::setrlimit(resource, &allowed) == 0, "set a resource limit");
}

void close_inherited_descriptors(int first) {
  for (const fs::path& entry : list_directory("/proc/self/fd")) {
    if (const int number = std::stoi(entry.filename()); number >= first) ::close(number);
  }
}

bool can_access(const fs::path& path) {
  return ::access((path / ".").c_str(), X_OK) == 0 || ::access(path.c_str(), R_OK) == 0;
}

/// Each judge process has a user and group of its own, so jobs that run together cannot read each
/// other's files.
void become_other_user(const Policy& policy) {
  const uid_t user = kFirstTransientUser + ::getppid() % kTransientUserCount;
  for (const fs::path& directory : policy.writable) {
    require(::chown(directory.c_str(), user, user) == 0 &&
                ::chown(directory.parent_path().c_str(), -1, user) == 0,
            "give a directory to another user");
    fs::permissions(directory, fs::perms::owner_all);
    fs::permissions(directory.parent_path(), fs::perms::group_exec, fs::perm_options::add);
  }
  Paths needed = policy.readable;
  std::erase_if(needed, [](const fs::path& path) { return !fs::exists(path); });
  needed.insert(needed.end(), policy.writable.begin(), policy.writable.end());
  require(::setgroups(0, nullptr) == 0 && ::setgid(user) == 0 && ::setuid(user) == 0,
          "become another user");
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A change of user clears it.
  set_resource_limit(RLIMIT_NPROC, kMaxOtherUserTasks);
  for (const fs::path& path : needed)
    require(can_access(path), "let another user read " + path.string());
  for (const fs::path& path : policy.hidden) {
    if (can_access(path)) throw Error("cannot hide {} from other users", path.string());
  }
}

/// Keeps only CAP_DAC_OVERRIDE, which root may need for a mounted workspace. Landlock still
/// applies.
void drop_privileges() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> sets{};
  require(::syscall(SYS_capget, &header, sets.data()) == 0, "read capabilities");
  const uint32_t kept = sets[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
  sets = {{{.effective = kept, .permitted = kept}}};
  require(::syscall(SYS_capset, &header, sets.data()) == 0, "drop capabilities");
  require(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "set no_new_privs");
}

void apply_policy(const Policy& policy) {
  const auto apply_if_supported = [&](const auto& apply) {
    try {
      apply();
    } catch (const Error&) {
      if (policy.sandbox_mode == SandboxMode::kFull ||
          policy.sandbox_mode == SandboxMode::kNamespace)
        throw;
    }
  };
  close_inherited_descriptors(policy.open_descriptors);
  if (policy.traces_denials) continue_as_traced_child();
  if (policy.one_core) pin_to_current_core();
  if (policy.sandbox_mode == SandboxMode::kOtherUser) become_other_user(policy);
  if (policy.sandbox_mode == SandboxMode::kNamespace) enter_private_root(policy);
  apply_if_supported(drop_privileges);
  if (policy.sandbox_mode == SandboxMode::kFull) apply_landlock_rules(policy);
  apply_if_supported([&] { apply_seccomp_filter(policy); });

  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  set_resource_limit(RLIMIT_NOFILE, kMaxOpenFiles);
  set_resource_limit(RLIMIT_FSIZE, policy.file_bytes);
  set_resource_limit(RLIMIT_CPU, policy.cpu_seconds);
  set_resource_limit(RLIMIT_DATA, policy.heap_bytes);
}

/// Landlock's rules belong to inodes, so they fail on a file system that gives a file a new inode
/// at each lookup, as Docker Desktop's shared directories and WSL's Windows drives do.
void require_readable(const Policy& policy) {
  for (const fs::path& path : policy.readable)
    require(::open(path.c_str(), O_RDONLY) >= 0,
            fmt::format("read {} in the sandbox", path.string()));
}

}  // namespace
}  // namespace clinic

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw clinic::Error("usage: confine POLICY [COMMAND...]");
    const clinic::Policy policy = nlohmann::json::parse(argv[1]);
    clinic::apply_policy(policy);
    if (argc == 2) {
      clinic::require_readable(policy);
      std::_Exit(0);
    }
    ::execvp(argv[2], argv + 2);
    throw clinic::Error("cannot run {}: {}", argv[2], clinic::get_errno_message());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(clinic::kSandboxErrorStatus);
  }
}
