#include "harness/grading/submission_files.hpp"

#include <algorithm>

#include "harness/course/workspace.hpp"
#include "harness/grading/submitter.hpp"
#include "platform/error.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/unicode.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxFiles = 10'000;
constexpr size_t kMaxMebibytes = 64;
constexpr size_t kMaxFileMebibytes = 1;
constexpr int kMaxArchiveDepth = 3;
constexpr int kMaxDirectoryDepth = 32;

class EntryReader {
 public:
  explicit EntryReader(const std::vector<std::string>& labs) : labs_(labs) {}

  SubmissionFiles read(const fs::path& entry, const fs::path& name) {
    result_.includes_all_directories = labs_.empty();
    collect_atomically(entry.filename(), result_.files,
                       [&](NamedContents& files) { collect_from_disk(entry, name, files); });
    return std::move(result_);
  }

 private:
  void collect_atomically(const fs::path& entry_path, NamedContents& destination,
                          const std::function<void(NamedContents&)>& collect) {
    NamedContents files;
    try {
      collect(files);
      destination.merge(files);
    } catch (const std::runtime_error& error) {
      add_problem(entry_path, error.what());
    }
  }

  void add_problem(const fs::path& entry_path, const std::string& cause) {
    constexpr size_t kMaxProblems = 10;
    if (result_.problems.size() < kMaxProblems)
      result_.problems.push_back(
          to_valid_utf8(fmt::format("{}: {:.300}", decode_file_name(entry_path), cause)));
  }

  void collect_from_disk(const fs::path& path, const fs::path& entry_path, NamedContents& files) {
    throw_if_interrupted();
    limits_.count_file();
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_symlink(status)) {
      if (!entry_path.has_parent_path() || is_selected(entry_path) ||
          is_lab(entry_path.filename()) || is_archive_name(entry_path) || fs::is_directory(path))
        add_problem(entry_path, "symbolic links are not allowed");
    } else if (fs::is_directory(status)) {
      require_depth_within_limit(entry_path);
      for (const fs::path& child : list_directory(path)) {
        if (!is_ignored_name(child.filename()))
          collect_from_disk(child, entry_path / child.filename(), files);
      }
    } else if (fs::is_regular_file(status)) {
      const auto read = [&](const ByteSink& sink) {
        limits_.count_bytes(fs::file_size(path));
        read_in_chunks(path, sink);
      };
      collect_file({entry_path, read}, 0, files);
    }
  }

  void collect_file(const StoredFile& file, int depth, NamedContents& files) {
    if (std::ranges::any_of(file.name, is_ignored_name)) return;
    require_depth_within_limit(file.name);
    if (is_archive_name(file.name)) {
      collect_atomically(file.name, files, [&](NamedContents& unpacked) {
        collect_from_archive(file, depth + 1, unpacked);
      });
      return;
    }
    const bool is_exercise = to_lower_case(file.name.filename()) == kExerciseFile;
    if (!is_selected(file.name) && !is_exercise) return;
    const auto [stored, is_new] = files.try_emplace(decode_file_name(file.name));
    if (!is_new) throw Error("duplicate file {}", file.name.filename().string());
    if (!is_selected(file.name)) return;
    stored->second = read_all_bytes(file.read, kMaxFileMebibytes, file.name.filename().string());
  }

  void collect_from_archive(const StoredFile& archive, int depth, NamedContents& files) {
    if (depth > kMaxArchiveDepth)
      throw Error("archive nesting exceeds the depth limit of {}", kMaxArchiveDepth);
    const TemporaryDirectory temporary;
    const fs::path copy = temporary.path() / "archive";
    StoredFile{copy.filename(), archive.read}.copy_into(temporary.path());
    try {
      for_each_archived_file(copy,
                             [&](const StoredFile& file) {
                               collect_file({archive.name / file.name, file.read}, depth, files);
                             },
                             {.limits = &limits_});
    } catch (const ArchiveError& error) {
      throw Error("{}", error.cause);
    }
  }

  static void require_depth_within_limit(const fs::path& entry_path) {
    if (std::distance(entry_path.begin(), entry_path.end()) > kMaxDirectoryDepth)
      throw Error("directory nesting exceeds the depth limit of {}", kMaxDirectoryDepth);
  }

  bool is_lab(const fs::path& name) const {
    return std::ranges::count(labs_, to_lower_case(name)) > 0;
  }

  bool is_selected(const fs::path& entry_path) const {
    return (is_source_or_answers_file(entry_path) || entry_path.filename() == kStartedFile) &&
           (labs_.empty() ||
            std::ranges::any_of(entry_path.parent_path(),
                                [&](const fs::path& component) { return is_lab(component); }));
  }

  const std::vector<std::string>& labs_;
  ExtractionLimits limits_{kMaxFiles, kMaxMebibytes};
  SubmissionFiles result_;
};

}  // namespace

SubmissionFiles read_submission_files(const fs::path& entry, const std::vector<std::string>& labs,
                                      const fs::path& name) {
  return EntryReader(labs).read(entry, name.empty() ? entry.filename() : name);
}

}  // namespace clinic
