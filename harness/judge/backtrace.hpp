// Symbolizes the stack frames that a lab program prints when it crashes.
#pragma once

#include <string>
#include <vector>

#include "harness/sandbox/policy.hpp"

namespace clinic {

struct Frame {
  uint64_t offset = 0;
  std::string library;  ///< Empty for the program itself.
  std::string symbol;   ///< Mangled; empty if the library does not export it.
};

/// Removes the frame lines from `output` and returns the frames, innermost first.
std::vector<Frame> extract_frames(std::string& output);

/// Returns one line with the frame's demangled function and its library.
std::string format_library_frame(const Frame& frame);

/// Returns a short backtrace: the innermost frames, then the callers inside `program`.
std::string format_backtrace(const std::vector<Frame>& frames, const std::filesystem::path& program,
                             SandboxMode sandbox_mode);

/// Returns the source locations of the frames in exercise.cpp, for an uncaught exception. Empty if
/// there are none.
std::string format_exception_locations(const std::vector<Frame>& frames,
                                       const std::filesystem::path& program,
                                       SandboxMode sandbox_mode);

}  // namespace clinic
