// The kernel's sandboxing mechanisms. Each applies to the calling process, persists across exec,
// and throws Error on failure.
#pragma once

#include <map>

#include "harness/sandbox/policy.hpp"

namespace clinic {

/// Returns the Landlock ABI version, or a negative value and errno if Landlock is unavailable.
long get_landlock_version();

enum class Access : uint8_t { kRead, kReadAndWriteDevice, kReadAndWrite };

/// Returns the paths outside /proc that `policy` allows. Some of them may not exist.
std::map<std::filesystem::path, Access> list_accessible_paths(const Policy& policy);

/// Enters new user and mount namespaces, whose root directory contains only the accessible paths.
/// Call it before dropping capabilities, because it needs those of the new user namespace.
void enter_private_root(const Policy& policy);

/// Applies Landlock rules for reading, executing and writing files.
void apply_landlock_rules(const Policy& policy);

/// Applies a seccomp filter that denies network access, access to other processes, and the file
/// changes that Landlock does not control.
void apply_seccomp_filter(const Policy& policy);

}  // namespace clinic
