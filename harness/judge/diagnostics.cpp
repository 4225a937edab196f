#include "harness/judge/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <utility>
#include <vector>

#include "platform/files.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxShown = 3;
constexpr size_t kMaxNotes = 3;
/// std::regex recurses for each character.
constexpr size_t kMaxLineLength = 2000;

/// One line of compiler output with a source location, and the source excerpt under it.
struct CompilerMessage {
  std::string location;
  std::string kind;  ///< "error", "warning" or "note"; empty for context of the next error.
  std::string text;
  std::string code;

  bool is_in(const fs::path& directory) const {
    return location.starts_with((directory / "").native());
  }
};

struct Diagnostic {
  CompilerMessage primary;
  std::vector<CompilerMessage> context;  ///< GCC prints some before `primary`; clang, all after.
};

std::vector<CompilerMessage> parse_messages(const std::string& output) {
  static const std::regex location_pattern(
      R"((?:In file included from | +from )?([^ ].*?:\d+(?::\d+)?)[:,](?: (?:fatal )?(error|warning|note):)? *(.*))");
  static const std::regex excerpt_pattern(R"( *[\d+]* +\|.*)");
  std::vector<CompilerMessage> messages;
  for (std::string line : split_lines(output)) {
    line.resize(std::min(line.size(), kMaxLineLength));
    std::smatch parts;
    if (std::regex_match(line, excerpt_pattern)) {
      if (!messages.empty()) messages.back().code += line + '\n';
    } else if (std::regex_match(line, parts, location_pattern)) {
      messages.push_back({parts[1], parts[2], parts[3]});
    }
  }
  return messages;
}

std::vector<Diagnostic> group_messages(const std::vector<CompilerMessage>& messages) {
  std::vector<Diagnostic> diagnostics;
  std::vector<CompilerMessage> pending_context;
  for (const CompilerMessage& message : messages) {
    if (message.kind.empty()) {
      pending_context.push_back(message);
    } else if (message.kind != "note") {
      diagnostics.push_back({message, std::exchange(pending_context, {})});
    } else if (!diagnostics.empty()) {
      diagnostics.back().context.push_back(message);
      pending_context.clear();
    }
  }
  return diagnostics;
}

/// Returns the message that locates `diagnostic` in the exercise, or null. A use is preferred to an
/// #include.
const CompilerMessage* find_exercise_message(const Diagnostic& diagnostic,
                                             const fs::path& exercise_directory) {
  if (diagnostic.primary.is_in(exercise_directory)) return &diagnostic.primary;
  const CompilerMessage* found = nullptr;
  for (const CompilerMessage& message : diagnostic.context) {
    if (message.is_in(exercise_directory) && (found == nullptr || found->text.empty()))
      found = &message;
  }
  return found;
}

std::string format_message(const CompilerMessage& message) {
  return fmt::format("{}: {}: {}\n{}", message.location, message.kind, message.text, message.code);
}

/// Returns a tip for the errors that Python programmers find hardest to interpret, or "".
std::string find_tip(const Diagnostic& diagnostic) {
  constexpr const char* kNoCopy =
      "this cannot be copied. Pass it by reference (&), or transfer ownership with std::move().";
  constexpr const char* kConst =
      "this is const here, and the call would change it. Remove the const.";
  constexpr std::array<std::pair<std::string_view, const char*>, 6> kTips = {
      {{"'basic_string' has been explicitly marked deleted",
        "a string is expected here, so a number goes in \"double quotes\" too."},
       {"deleted constructor", kNoCopy},
       {"deleted copy constructor", kNoCopy},
       {"is not marked const", kConst},
       {"discards qualifiers", kConst},
       {"multi-character",
        "a string goes in \"double quotes\". Single quotes are for one character."}}};
  std::string full_text = diagnostic.primary.text;
  for (const CompilerMessage& message : diagnostic.context) full_text += message.text;
  for (const auto& [pattern, tip] : kTips) {
    if (full_text.contains(pattern)) return fmt::format("  tip: {}\n", tip);
  }
  return "";
}

std::string format_diagnostic(const Diagnostic& diagnostic, const fs::path& exercise_directory,
                              const fs::path& kit_directory) {
  const CompilerMessage& primary = diagnostic.primary;
  const CompilerMessage* exercise_message = find_exercise_message(diagnostic, exercise_directory);
  std::string text = format_message(exercise_message != nullptr
                                        ? CompilerMessage{exercise_message->location, primary.kind,
                                                          primary.text, exercise_message->code}
                                        : primary);
  if (exercise_message != nullptr && exercise_message != &primary) {
    text += fmt::format("  (originates in {})\n", fs::path(primary.location).filename().string());
  }
  std::vector<std::string> notes;
  for (const CompilerMessage& message : diagnostic.context) {
    if (&message == exercise_message || message.kind.empty()) continue;
    std::string note;
    if (message.is_in(exercise_directory) || message.is_in(kit_directory)) {
      note = format_message(message);
    } else if (!message.text.ends_with("requested here")) {
      note = fmt::format("  note: {}\n", message.text);
    }
    if (!note.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
  for (size_t i = 0; i < std::min(notes.size(), kMaxNotes); ++i) text += notes[i];
  return text + find_tip(diagnostic);
}

}  // namespace

std::string condense_diagnostics(const std::string& output, const fs::path& exercise_directory,
                                 const fs::path& kit_directory) {
  std::vector<Diagnostic> diagnostics = group_messages(parse_messages(output));
  if (diagnostics.empty()) return output;
  const auto is_error = [](const Diagnostic& each) { return each.primary.kind == "error"; };
  if (std::ranges::any_of(diagnostics, is_error)) {
    // A warning with a tip often explains an error.
    std::erase_if(diagnostics, [&](const Diagnostic& each) {
      return !is_error(each) && find_tip(each).empty();
    });
  }

  std::string text;
  std::vector<std::string> locations;
  for (const Diagnostic& diagnostic : diagnostics) {
    const CompilerMessage* exercise_message = find_exercise_message(diagnostic, exercise_directory);
    // One incorrect use of a template causes many errors inside it.
    if (exercise_message == nullptr && !locations.empty()) continue;
    const std::string& location =
        (exercise_message != nullptr ? *exercise_message : diagnostic.primary).location;
    if (std::ranges::count(locations, location) > 0) continue;
    locations.push_back(location);
    if (locations.size() <= kMaxShown)
      text += format_diagnostic(diagnostic, exercise_directory, kit_directory);
  }
  if (locations.size() > kMaxShown) {
    text += fmt::format("... and {} more. Fix the first error: it often causes the others.\n",
                        locations.size() - kMaxShown);
  }
  return text;
}

}  // namespace clinic
