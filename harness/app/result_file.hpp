// Output files that options such as --json name. Both functions ignore an empty path.
#pragma once

#include <string>

#include "platform/files.hpp"

namespace clinic {

/// Throws Error, naming `option`, if `file` is not writable or is a student's source or answers.
void require_result_file(const char* option, const fs::path& file);

/// Writes `text` to `file`, atomically unless `file` is a symbolic link or a device.
void write_result_file(const fs::path& file, const std::string& text);

}  // namespace clinic
