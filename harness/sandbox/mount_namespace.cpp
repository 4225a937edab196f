// File isolation for kernels without Landlock. It uses bubblewrap's mechanism, but in this process:
// bubblewrap would run the program as its child, and the judge measures the process that it
// started.
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <set>

#include "harness/sandbox/restrictions.hpp"
#include "platform/descriptor.hpp"
#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {
namespace {

/// Where the new root is assembled. Any directory serves, once its contents have been opened.
constexpr const char* kStagingDirectory = "/dev";

fs::path get_staged_path(const fs::path& path) { return kStagingDirectory / path.relative_path(); }

void require_success(long result, std::string_view action) {
  if (result != 0) throw Error("cannot {}: {}", action, get_errno_message());
}

/// A new user namespace also keeps the program out of other processes' entries in /proc.
void create_namespaces() {
  const std::string user_map = fmt::format("{0} {0} 1", ::geteuid());
  const std::string group_map = fmt::format("{0} {0} 1", ::getegid());
  require_success(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "create a user namespace");
  write_file("/proc/self/setgroups", "deny");
  write_file("/proc/self/uid_map", user_map);
  write_file("/proc/self/gid_map", group_map);
  require_success(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr),
                  "detach the mounts");
}

/// The directories and symbolic links that lead to the mount points.
struct MountTree {
  /// Adds every component that is traversed to resolve `path`, which must exist.
  void add(const fs::path& path) {
    fs::path current = "/";
    for (const fs::path& component : fs::absolute(path).relative_path()) {
      const fs::path next = current / component;
      if (fs::is_symlink(next) && links.emplace(next, fs::read_symlink(next)).second)
        add(current / links.at(next));
      directories.insert(current);
      current = fs::canonical(next);
    }
    (fs::is_directory(current) ? directories : files).insert(current);
  }

  void create() const {
    for (const fs::path& directory : directories)
      fs::create_directories(get_staged_path(directory));
    for (const fs::path& file : files) write_file(get_staged_path(file), "");
    for (const auto& [link, target] : links) fs::create_symlink(target, get_staged_path(link));
  }

  std::set<fs::path> directories;
  std::set<fs::path> files;
  std::map<fs::path, fs::path> links;
};

void remount_read_only(const fs::path& mount_point) {
  struct statvfs status{};
  if (::statvfs(mount_point.c_str(), &status) != 0) return;  // The program cannot reach it either.
  // These flags are locked, and have the same values for mount(). Those for access times persist.
  const unsigned long flags =
      MS_REMOUNT | MS_BIND | MS_RDONLY | (status.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC));
  // EINVAL: a later mount covers this one.
  if (::mount(nullptr, mount_point.c_str(), nullptr, flags, nullptr) != 0 && errno != EINVAL)
    throw Error("cannot make {} read-only: {}", mount_point.string(), get_errno_message());
}

std::set<fs::path> list_mount_points() {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent("/proc/self/mounts", "r"),
                                                    ::endmntent);
  require_success(table ? 0 : -1, "list the mounts");
  std::set<fs::path> mount_points;
  while (const mntent* entry = ::getmntent(table.get())) mount_points.insert(entry->mnt_dir);
  return mount_points;
}

}  // namespace

void enter_private_root(const Policy& policy) {
  create_namespaces();
  std::map<fs::path, Access> paths = list_accessible_paths(policy);
  for (const char* path : {"/proc/self", "/proc/cpuinfo", "/proc/meminfo"})
    paths[path] = Access::kRead;
  // A tool's children each need their own /proc/self/exe, and a GPU's driver /proc/thread-self.
  if (policy.role != Role::kRun) paths["/proc"] = Access::kRead;
  if (policy.role == Role::kGpuRun) paths["/proc/self/task"] = Access::kReadAndWrite;

  const fs::path working_directory = fs::current_path();
  MountTree mount_tree;
  mount_tree.add(working_directory);
  std::map<fs::path, Descriptor> sources;
  std::set<fs::path> writable;
  for (const auto& [path, access] : paths) {
    Descriptor source(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!source.is_open()) continue;
    mount_tree.add(path);
    const fs::path target = get_staged_path(fs::canonical(path));
    sources.emplace(target, std::move(source));
    if (access == Access::kReadAndWrite) writable.insert(target);
  }

  require_success(::mount("tmpfs", kStagingDirectory, "tmpfs", MS_NOSUID, "mode=755"),
                  "mount a root directory");
  mount_tree.create();
  for (const auto& [target, source] : sources) {  // In this order, parents come first.
    require_success(::mount(fmt::format("/proc/self/fd/{}", source.get()).c_str(), target.c_str(),
                            nullptr, MS_BIND | MS_REC, nullptr),
                    "mount " + target.string());
  }
  for (const fs::path& mount_point : list_mount_points()) {
    if (mount_point.native().starts_with(kStagingDirectory) && !writable.contains(mount_point))
      remount_read_only(mount_point);
  }
  fs::current_path(kStagingDirectory);
  require_success(::syscall(SYS_pivot_root, ".", "."), "change the root directory");
  require_success(::umount2(".", MNT_DETACH), "detach the old root directory");
  fs::current_path(working_directory);
}

}  // namespace clinic
