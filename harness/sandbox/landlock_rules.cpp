// No library wraps Landlock's three calls, and the pinned kernel headers are older than it. The
// numbers here are those of <linux/landlock.h>.
#include <fcntl.h>
#include <unistd.h>

#include "harness/sandbox/restrictions.hpp"
#include "platform/descriptor.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr long kCreateRuleset = 444;
constexpr long kAddRule = 445;
constexpr long kRestrictSelf = 446;
constexpr unsigned kVersionFlag = 1;
constexpr int kPathBeneath = 1;

struct [[gnu::packed]] PathRule {
  uint64_t rights;
  int32_t descriptor;
};

constexpr uint64_t kExecute = 1U << 0;
constexpr uint64_t kWriteFile = 1U << 1;
constexpr uint64_t kReadFile = 1U << 2;
constexpr uint64_t kReadDirectory = 1U << 3;
constexpr uint64_t kMakeDevices = 1U << 6 | 1U << 11;
constexpr uint64_t kRefer = 1U << 13;
constexpr uint64_t kTruncate = 1U << 14;
constexpr uint64_t kAllRights = (kTruncate << 1) - 1;
constexpr uint64_t kRead = kExecute | kReadFile | kReadDirectory;

class Ruleset {
 public:
  Ruleset() {
    const long version = get_landlock_version();
    if (version < 0) throw Error("the kernel offers no Landlock ({})", get_errno_message());
    // Version 1 then lets no file move between directories: see runtime/confined_copy.cpp.
    if (version < 2) handled_ &= ~kRefer;
    if (version < 3) handled_ &= ~kTruncate;  // The seccomp filter covers it.
    rules_ = Descriptor(static_cast<int>(::syscall(kCreateRuleset, &handled_, sizeof handled_, 0)));
    require(rules_.is_open());
  }

  void allow(const std::filesystem::path& path, uint64_t rights) const {
    const Descriptor target(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!target.is_open()) return;
    if (!std::filesystem::is_directory(path))
      rights &= kExecute | kReadFile | kWriteFile | kTruncate;
    const PathRule rule{rights & handled_, target.get()};
    require(::syscall(kAddRule, rules_.get(), kPathBeneath, &rule, 0) == 0);
  }

  void enforce() const { require(::syscall(kRestrictSelf, rules_.get(), 0) == 0); }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw Error("cannot apply the Landlock rules: {}", get_errno_message());
  }

  uint64_t handled_ = kAllRights;
  Descriptor rules_;
};

/// A rule holds for one inode, and procfs creates a new inode after the kernel evicts a cached
/// entry. A descriptor that stays open across exec prevents the eviction.
void allow_in_proc(const Ruleset& rules, std::initializer_list<const char*> paths,
                   uint64_t rights) {
  for (const char* path : paths) {
    ::open(path, O_PATH);
    rules.allow(path, rights);
  }
}

uint64_t get_rights(Access access) {
  if (access == Access::kReadAndWrite) return kAllRights & ~kMakeDevices;
  return access == Access::kRead ? kRead : kRead | kWriteFile;
}

}  // namespace

long get_landlock_version() { return ::syscall(kCreateRuleset, nullptr, 0, kVersionFlag); }

void apply_landlock_rules(const Policy& policy) {
  const Ruleset rules;
  for (const auto& [path, access] : list_accessible_paths(policy))
    rules.allow(path, get_rights(access));
  if (policy.role != Role::kTool) {
    // Not for writing: /proc/self/clear_refs resets the peak resident size.
    allow_in_proc(rules, {"/proc/self", "/proc/cpuinfo", "/proc/meminfo"}, kRead);
  }
  if (policy.role == Role::kGpuRun) {
    // The driver names its threads through files, and does not start if it cannot.
    allow_in_proc(rules, {"/proc/self/task"}, kRead | kWriteFile | kTruncate);
    allow_in_proc(rules, {"/proc/sys", "/proc/driver", "/proc/devices", "/proc/modules"}, kRead);
  }
  rules.enforce();
}

}  // namespace clinic
