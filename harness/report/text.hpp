// Line wrapping, sanitising and colour for terminal output.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "harness/contract/quantity_format.hpp"

namespace clinic {

/// Wraps `paragraph` at 100 columns. Each line has `indent` leading spaces and ends in a newline.
std::string wrap_text(const std::string& paragraph, size_t indent);

/// Removes carriage returns and replaces other ASCII control characters, except newline and tab,
/// with '?', so that untrusted `text` cannot contain escape sequences.
std::string sanitise_text(std::string text);

/// Returns the first `max_lines` lines of `output`, indented, and the number of omitted lines.
std::string format_excerpt(const std::string& output, size_t max_lines);

/// The values are ANSI SGR codes.
enum class TextStyle : uint8_t { kSuccess = 32, kError = 31, kWarning = 33, kDim = 2, kBold = 1 };

struct Palette {
  bool use_colour = false;

  std::string operator()(TextStyle style, std::string_view text) const;
};

constexpr const char* kEraseLine = "\r\033[K";

/// Returns whether `stream` is a terminal that supports ANSI escape sequences.
bool is_terminal(std::FILE* stream);

/// Returns a palette that uses colour if `stream` is a terminal and NO_COLOR is unset or empty.
Palette get_palette(std::FILE* stream);

}  // namespace clinic
