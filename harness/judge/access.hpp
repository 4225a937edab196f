// Lists the toolchain and library paths that sandboxed programs must be able to read.
#pragma once

#include <string>
#include <vector>

#include "harness/sandbox/policy.hpp"

namespace clinic {

/// Returns the paths needed to run `program`, or another program with the same libraries. `program`
/// must be trusted, because it is passed to ldd.
Paths list_runtime_paths(const std::filesystem::path& program);

/// Returns the directories of the NVIDIA driver's libraries that are listed in `loader_cache`. CUDA
/// loads them with dlopen, so ldd does not report them.
Paths find_driver_directories(const std::filesystem::path& loader_cache = "/etc/ld.so.cache");

/// Returns the paths needed to run the compiler command `arguments` in `directory`: the compiler,
/// every path in `arguments`, and the kit's headers. Solutions, tests and other labs are excluded.
Paths list_build_paths(const std::vector<std::string>& arguments,
                       const std::filesystem::path& directory);

/// Returns the policy for a tool that reads an exercise or its program and writes to `scratch`.
Policy make_tool_policy(SandboxMode sandbox_mode, Paths readable,
                        const std::filesystem::path& scratch);

}  // namespace clinic
