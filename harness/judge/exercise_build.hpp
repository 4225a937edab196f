// Builds an exercise in the sandbox, with the compile and link commands of its lab's starter.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/sandbox/policy.hpp"

namespace clinic {

struct BuildCommands {
  std::vector<std::string> compile;
  std::vector<std::string> link;
};

/// Returns the commands that CMake recorded for the program `starter`.
BuildCommands read_build_commands(const std::filesystem::path& starter);

/// Returns `starter`'s commands, changed to build `source` into `program`. They write only to the
/// directory of `program`.
BuildCommands retarget_commands(BuildCommands starter, const std::filesystem::path& source,
                                const std::filesystem::path& program);

class ExerciseBuilder {
 public:
  /// `starter` is the starter's program in `build_root`. `program` is the output path, and needs a
  /// dedicated directory.
  ExerciseBuilder(std::filesystem::path build_root, const std::filesystem::path& starter,
                  std::filesystem::path program, SandboxMode sandbox_mode);

  /// Returns the compiler's warnings, or throws SubjectFailure. The exercise's other translation
  /// units are linked too. A unit that does not compile or link, such as an old copy of the
  /// exercise, is skipped with a warning if the program links without it.
  std::string build(const std::filesystem::path& source) const;

  /// The base policy. Each step adds the paths in its command.
  Policy policy;
  /// Appended to the compile command.
  std::vector<std::string> extra_flags;
  /// Maps a method name to the reason why the lab does not support it.
  std::map<std::string, std::string> unsupported_methods;

 private:
  void require_working_toolchain() const;
  std::string build_sources(const std::filesystem::path& source) const;
  std::string compile(const std::filesystem::path& source, const std::filesystem::path& stem,
                      const std::filesystem::path& source_directory) const;
  void link(const std::map<std::string, std::string>& other_objects) const;
  std::string link_usable_objects(std::map<std::string, std::string>& other_objects) const;
  void reject_unsupported_calls(const std::filesystem::path& file) const;
  std::string run_step(const std::vector<std::string>& arguments, const Paths& readable,
                       const char* failure) const;

  std::filesystem::path build_root_;
  std::filesystem::path program_;
  BuildCommands starter_;
};

}  // namespace clinic
