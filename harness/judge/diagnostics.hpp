// Reduces compiler output to the diagnostics for the exercise's source lines.
#pragma once

#include <filesystem>
#include <string>

namespace clinic {

/// Returns the first few errors in clang's or GCC's `output`, or the warnings if there is no error.
/// Each is reported at a line in `exercise_directory`, even if it originates in a library template.
/// Notes in `kit_directory` keep their source excerpt; other notes, such as reasons for rejecting
/// an overload, keep only their text. Output without source locations, such as a linker's, is
/// returned unchanged.
std::string condense_diagnostics(const std::string& output,
                                 const std::filesystem::path& exercise_directory,
                                 const std::filesystem::path& kit_directory);

}  // namespace clinic
