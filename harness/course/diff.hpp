// Compares two texts with the `diff` program.
#pragma once

#include <string>

namespace clinic {

struct LabelledText {
  std::string label;
  std::string text;
};

/// Returns the unified diff from `before` to `after`, treating CRLF and LF as equal. Throws Error
/// if `diff` fails.
std::string compute_diff(const LabelledText& before, const LabelledText& after);

}  // namespace clinic
