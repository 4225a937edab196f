// Discovery and decoding of an exercise's source files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace clinic {

constexpr const char* kExerciseFile = "exercise.cpp";

/// Returns whether `name` has the extension of a C++ source file or header.
bool is_source(const fs::path& name);
/// Returns whether `name` has the extension of a C++ source file.
bool is_translation_unit(const fs::path& name);

/// Returns `bytes` as UTF-8 without a byte order mark if they begin with one, and otherwise
/// unchanged. Throws Error if they are not valid in the encoding that the mark names.
std::string decode_source(const std::string& bytes);

/// Like decode_source(), but returns `bytes` unchanged if they are not valid.
std::string decode_if_valid(const std::string& bytes);

struct ExerciseSources {
  fs::path main_file;
  /// The other translation units, by their names relative to the main file's directory.
  std::map<std::string, fs::path> other_units;
};

/// Returns `main_file` and, if that is an exercise.cpp, the other .cpp, .cc and .cxx files under
/// its directory. The result then names UTF-8 copies in `scratch_directory`, whose diagnostics
/// point to the originals. So the sandbox never opens the work directory, which may be on a file
/// system that it cannot guard. Throws SubjectFailure if a file cannot be decoded.
ExerciseSources prepare_sources(const fs::path& main_file, const fs::path& scratch_directory);

}  // namespace clinic
