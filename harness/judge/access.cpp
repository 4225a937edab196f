#include "harness/judge/access.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "harness/judge/emulation.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace clinic {
namespace {

/// A slow laptop needs a third of this to compile the largest solution.
constexpr uint64_t kToolCpuSeconds = CLINIC_COMPILER_IS_CLANG ? 30 : 120;
constexpr const char* kSysrootDirectory = CLINIC_ARCHITECTURE "-conda-linux-gnu";
constexpr uint64_t kToolHeapBytes = uint64_t{4} << 30;
constexpr uint64_t kToolFileBytes = uint64_t{256} << 20;

class PathSet {
 public:
  /// Ignores `path` if it is missing, or if it contains the checkout, the build tree, HOME or
  /// TMPDIR.
  void add(const fs::path& path) {
    std::error_code error;
    const fs::path canonical_path = fs::canonical(path, error);
    const auto exposes = [&](const fs::path& protected_path) {
      return is_within(protected_path, canonical_path);
    };
    if (error || std::ranges::any_of(protected_paths_, exposes)) return;
    // A mount namespace also needs the symbolic links that resolve to it.
    paths_.insert({canonical_path, fs::absolute(path)});
  }

  /// Adds the standard subdirectories of an installation prefix, such as /usr or a conda
  /// environment.
  void add_prefix(const fs::path& prefix) {
    for (const char* part :
         {"bin", "include", "lib", "lib64", "libexec", "targets", kSysrootDirectory}) {
      add(prefix / part);
    }
  }

  void add_search_path(const char* variable) {
    const char* value = std::getenv(variable);
    std::istringstream directories(value == nullptr ? "" : value);
    for (std::string directory; std::getline(directories, directory, ':');) {
      if (directory.starts_with('/')) add(directory);
    }
  }

  Paths get_paths() const { return {paths_.begin(), paths_.end()}; }

 private:
  static fs::path get_home_directory() {
    const char* directory = std::getenv("HOME");
    return directory == nullptr ? "/" : directory;
  }

  Paths protected_paths_ = {CLINIC_SOURCE_DIR, CLINIC_BUILD_DIR, get_home_directory(),
                            fs::temp_directory_path()};
  std::set<fs::path> paths_;
};

}  // namespace

Paths list_runtime_paths(const fs::path& program) {
  // Cached: every build and check calls this, and a starter's libraries do not change.
  static std::map<fs::path, Paths> cache;
  if (cache.contains(program)) return cache.at(program);
  PathSet needed;
  for (const char* prefix : {"/", "/usr"}) needed.add_prefix(prefix);
  for (const char* file : {"/etc/ld.so.cache", "/etc/alternatives", CLINIC_CUDA_PLUGIN})
    needed.add(file);
  needed.add_search_path("LD_LIBRARY_PATH");

  // The loader resolves libraries on the host that runs the lab, which may not be the one that
  // built it. Whole directories are added, because libraries load their siblings with dlopen.
  std::string listing;
  run_command({{"ldd", program, CLINIC_CUDA_PLUGIN}}, Seconds::max(),
              [&](std::string_view text) { listing += text; });
  std::istringstream lines(listing);
  std::set<fs::path> directories;
  for (std::string line; std::getline(lines, line);) {
    const size_t start = line.find(" => /");
    if (start == std::string::npos) continue;
    directories.insert(fs::path(line.substr(line.find('/', start))).parent_path());
  }
  for (const fs::path& directory : directories) {
    needed.add(directory);
    // PyTorch's wheels install CUDA as nvidia/PACKAGE/lib, and load some packages with dlopen.
    if (const fs::path packages = directory.parent_path().parent_path();
        packages.filename() == "nvidia")
      needed.add(packages);
  }
  return cache[program] = needed.get_paths();
}

Paths find_driver_directories(const fs::path& loader_cache) {
  std::string listing;
  run_command({{"/sbin/ldconfig", "--print-cache", "-C", loader_cache}}, Seconds::max(),
              [&](std::string_view text) { listing += text; });
  PathSet directories;
  for (const std::string& line : split_lines(listing)) {
    const size_t arrow = line.find(" => /");
    if (arrow == std::string::npos) continue;
    const fs::path library = line.substr(line.find('/', arrow));
    const std::string name = library.filename();
    if (!name.starts_with("libcuda.so") && !name.starts_with("libnvidia-")) continue;
    std::error_code ignored;
    directories.add(library.parent_path());
    directories.add(fs::canonical(library, ignored).parent_path());
  }
  return directories.get_paths();
}

Paths list_build_paths(const std::vector<std::string>& arguments, const fs::path& directory) {
  PathSet needed;
  const fs::path compiler = arguments.at(0);
  needed.add_prefix("/usr/local");
  needed.add_prefix(compiler.parent_path().parent_path());
  needed.add_prefix(fs::weakly_canonical(compiler).parent_path().parent_path());
  for (const char* part : {CLINIC_SOURCE_DIRECTORIES}) {
    needed.add(fs::path(CLINIC_SOURCE_DIR) / part);
  }
  for (const std::string& argument : arguments) {
    const size_t start = argument.starts_with('-') ? argument.find('/') : 0;
    if (start == std::string::npos) continue;
    needed.add(directory / argument.substr(start));
    needed.add(directory / (argument.substr(start) + ".gch"));  // GCC's precompiled header.
  }
  return needed.get_paths();
}

Policy make_tool_policy(SandboxMode sandbox_mode, Paths readable, const fs::path& scratch) {
  return {.sandbox_mode = sandbox_mode,
          .role = Role::kTool,
          .readable = std::move(readable),
          .writable = {scratch},
          .file_bytes = kToolFileBytes,
          .cpu_seconds = kToolCpuSeconds * get_timeout_multiplier(),
          .heap_bytes = kToolHeapBytes};
}

}  // namespace clinic
