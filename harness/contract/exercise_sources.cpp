#include "harness/contract/exercise_sources.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "harness/contract/subject_failure.hpp"
#include "platform/file_tree.hpp"
#include "platform/unicode.hpp"

namespace clinic {
namespace {

constexpr std::array<std::string_view, 3> kUnitExtensions = {".cpp", ".cc", ".cxx"};
constexpr std::array<std::string_view, 8> kHeaderExtensions = {".h",   ".hh",  ".hpp", ".hxx",
                                                               ".inc", ".inl", ".ipp", ".tpp"};

bool is_utf16(const std::string& bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

}  // namespace

bool is_translation_unit(const fs::path& name) {
  return std::ranges::count(kUnitExtensions, to_lower_case(name.extension())) > 0;
}

bool is_source(const fs::path& name) {
  return is_translation_unit(name) ||
         std::ranges::count(kHeaderExtensions, to_lower_case(name.extension())) > 0;
}

std::string decode_source(const std::string& bytes) {
  constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";
  if (bytes.starts_with(kUtf8Bom)) return bytes.substr(kUtf8Bom.size());
  return is_utf16(bytes) ? decode_text(bytes) : bytes;
}

std::string decode_if_valid(const std::string& bytes) {
  try {
    return decode_source(bytes);
  } catch (const Error&) {
    return bytes;
  }
}

ExerciseSources prepare_sources(const fs::path& main_file, const fs::path& scratch_directory) {
  const fs::path directory = main_file.parent_path();
  if (main_file.filename() != kExerciseFile || !fs::exists(main_file)) return {main_file};
  NamedContents files = {{kExerciseFile, read_file(main_file)}};
  for_each_stored_file(directory, [&](const StoredFile& file) {
    // A link could lead to a file that the sandbox hides, such as a solution.
    if (is_source(file.name) && is_within(directory / file.name, directory))
      files[file.name] = read_all_bytes(file.read);
  });
  ExerciseSources sources;
  for (const auto& [name, bytes] : files) {
    const fs::path path = scratch_directory / name;
    if (name == kExerciseFile) {
      sources.main_file = path;
    } else if (is_translation_unit(name)) {
      sources.other_units[name] = path;
    }
    fs::create_directories(path.parent_path());
    std::string text;
    try {
      text = decode_source(bytes);
    } catch (const Error& error) {
      throw SubjectFailure(
          fmt::format("{} cannot be decoded: {}. Save it as UTF-8.", name, error.what()));
    }
    write_file(path, fmt::format("#line 1 {}\n{}",
                                 nlohmann::json(to_valid_utf8(directory / name)).dump(), text));
  }
  return sources;
}

}  // namespace clinic
