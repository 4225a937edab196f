// The directories that are fixed when the kit is built, and which edition of the kit this is.
#pragma once

#include "platform/files.hpp"

namespace clinic {

fs::path get_source_root();
fs::path get_build_root();
/// Returns the directory for locks and kept programs: build/, or in a container image a per-user
/// temporary directory.
fs::path get_state_directory();

/// Returns whether this is a container image: all programs are prebuilt, and only the work
/// directory persists.
bool is_container_image();
/// Returns whether the kit at `root` is a handout, which has no solutions, tests or instructor/.
bool is_handout(const fs::path& root = get_source_root());

}  // namespace clinic
