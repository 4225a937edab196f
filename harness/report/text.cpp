#include "harness/report/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace clinic {

std::string wrap_text(const std::string& paragraph, size_t indent) {
  constexpr size_t kLineWidth = 100;
  std::istringstream words(sanitise_text(paragraph));
  std::string text;
  size_t column = 0;
  for (std::string word; words >> word; column += word.size()) {
    if (column > 0 && column + 1 + word.size() <= kLineWidth) {
      text += ' ';
      ++column;
    } else {
      text += (column > 0 ? "\n" : "") + std::string(indent, ' ');
      column = indent;
    }
    text += word;
  }
  return text.empty() ? text : text + '\n';
}

std::string sanitise_text(std::string text) {
  const auto is_control = [](unsigned char c) {
    return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F;
  };
  std::erase(text, '\r');
  std::ranges::replace_if(text, is_control, '?');
  return text;
}

std::string format_excerpt(const std::string& output, size_t max_lines) {
  constexpr size_t kMaxLineLength = 300;
  std::istringstream lines(sanitise_text(output));
  std::string text;
  size_t line_count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (++line_count <= max_lines)
      text += fmt::format("    | {}\n", line.substr(0, kMaxLineLength));
  }
  if (line_count > max_lines)
    text += fmt::format("    | ... and {} more lines\n", line_count - max_lines);
  return text;
}

std::string Palette::operator()(TextStyle style, std::string_view text) const {
  if (!use_colour) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), text);
}

bool is_terminal(std::FILE* stream) {
  const char* terminal_type = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 &&
         (terminal_type == nullptr || std::string_view(terminal_type) != "dumb");
}

Palette get_palette(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0')};
}

}  // namespace clinic
