#include "harness/judge/method_calls.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace clinic {
namespace {

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Returns the length of the comment, literal, word or single character at the start of `text`.
size_t get_token_length(std::string_view text) {
  if (text.starts_with("//")) return text.find('\n');
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  size_t length = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0] && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    return length + 1;
  }
  // An apostrophe within a word is a digit separator.
  while (is_word_character(text[0]) && length < text.size() &&
         (is_word_character(text[length]) || text[length] == '\''))
    ++length;
  return text.starts_with("->") ? 2 : length;
}

}  // namespace

std::optional<MethodCall> find_method_call(const std::string& source,
                                           const std::map<std::string, std::string>& methods) {
  std::string_view accessor;
  std::string_view name;
  for (std::string_view rest = source; !rest.empty();) {
    const std::string_view token = rest.substr(0, get_token_length(rest));
    rest.remove_prefix(token.size());
    if (std::isspace(static_cast<unsigned char>(token[0])) != 0 || token.starts_with("//") ||
        token.starts_with("/*") || token == "template")
      continue;
    if ((accessor == "." || accessor == "->") && (token == "(" || token == "<") &&
        methods.contains(std::string(name))) {
      const std::string_view earlier(source.begin(),
                                     source.begin() + (name.data() - source.data()));
      return MethodCall{std::string(name), 1 + static_cast<int>(std::ranges::count(earlier, '\n'))};
    }
    accessor = name;
    name = token;
  }
  return std::nullopt;
}

}  // namespace clinic
