// The sandbox policy, which the judge passes to the `confine` program as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "platform/sandbox_mode.hpp"

namespace clinic {

enum class Role : uint8_t {
  kTool,    ///< A compiler or similar tool: reads untrusted input, and may create processes.
  kRun,     ///< A lab program: one process.
  kGpuRun,  ///< A lab program, with the access that NVIDIA's driver needs.
};

using Paths = std::vector<std::filesystem::path>;

struct Policy {
  SandboxMode sandbox_mode = SandboxMode::kFull;
  Role role = Role::kRun;
  Paths readable;  ///< Files or directory trees. Missing paths are ignored.
  Paths writable;  ///< Directories, each of them inside a scratch directory.
  /// With kOtherUser, the program does not start if that user can read any of these.
  Paths hidden;
  uint64_t file_bytes = 0;
  uint64_t cpu_seconds = 0;  ///< For each process. Zero is no limit.
  uint64_t heap_bytes = 0;   ///< For each process. Zero is no limit.
  bool one_core = false;
  int open_descriptors = 0;  ///< Descriptors from this number up are closed.
  /// Prints a line that starts with kDenialTag for each refused system call. For diagnosis only:
  /// the program then runs as a traced child of `confine`.
  bool traces_denials = false;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Policy, sandbox_mode, role, readable, writable, hidden,
                                   file_bytes, cpu_seconds, heap_bytes, one_core, open_descriptors,
                                   traces_denials)

constexpr std::string_view kDenialTag = "[clinic denied] ";

/// The exit status of `confine` if it cannot start the program. It prints the reason first.
constexpr int kSandboxErrorStatus = 125;

}  // namespace clinic
