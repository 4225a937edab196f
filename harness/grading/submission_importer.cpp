#include "harness/grading/submission_importer.hpp"

#include <algorithm>

#include "harness/course/lab_text.hpp"
#include "harness/course/submission.hpp"
#include "harness/grading/submission_files.hpp"
#include "platform/error.hpp"
#include "platform/file_tree.hpp"
#include "platform/unicode.hpp"

namespace clinic {
namespace {

/// The limit per entry, across all labs.
constexpr size_t kMaxExercises = 100;

bool has_lms_name(const fs::path& path) { return parse_submitter(path.filename()).has_id(); }

bool is_entry(const fs::path& path) {
  return !is_ignored_name(path.filename()) && (fs::is_directory(path) || fs::is_symlink(path) ||
                                               is_archive_name(path) || has_lms_name(path));
}

std::vector<fs::path> list_entries(const fs::path& directory) {
  std::vector<fs::path> entries = list_directory(directory);
  std::erase_if(entries, [](const fs::path& path) { return !is_entry(path); });
  return entries;
}

Entry make_entry(const fs::path& path) {
  const std::string name = decode_file_name(path.filename());
  return {.name = name, .submitter = parse_submitter(name)};
}

/// Returns the entry at `path` with its problems, if any of its files failed to extract.
std::optional<Entry> find_failed_entry(const fs::path& path, const UnpackFailures& failures) {
  const auto failure = failures.lower_bound(path);
  if (failure == failures.end() || std::ranges::mismatch(path, failure->first).in1 != path.end())
    return std::nullopt;
  Entry entry = make_entry(path);
  entry.problems = {to_valid_utf8(fmt::format(
      "{:.300}: {:.300}", failure->first.lexically_relative(path.parent_path()).string(),
      failure->second))};
  return entry;
}

bool is_exercise_name(const fs::path& name) {
  return to_lower_case(name.filename()) == kExerciseFile;
}

}  // namespace

std::vector<std::string> SubmissionImporter::get_lab_ids() const {
  std::vector<std::string> ids(labs_.size());
  std::ranges::transform(labs_, ids.begin(), [](const CourseLab& lab) { return lab.spec.id; });
  return ids;
}

bool SubmissionImporter::is_lab(const fs::path& name) const {
  return std::ranges::count(course_.catalogue.ids(), to_lower_case(name)) > 0;
}

/// Returns whether `directory`, the only entry, wraps the whole batch rather than one student's
/// work.
bool SubmissionImporter::is_wrapper_directory(const fs::path& directory,
                                              const std::string& batch_name) const {
  if (!fs::is_directory(fs::symlink_status(directory)) || has_lms_name(directory) ||
      is_lab(directory.filename()))
    return false;
  const std::vector<fs::path> children = list_entries(directory);
  const auto is_student_work = [&](const fs::path& path) {
    const std::string name = parse_submitter(path.filename()).name;
    return is_lab(name) || name == "work" || name == "submission";
  };
  if (std::ranges::any_of(children, is_student_work)) return false;
  const std::string name = to_lower_case(directory.filename());
  return children.size() > 1 || std::ranges::any_of(children, has_lms_name) ||
         name == "submissions" || name == to_lower_case(batch_name);
}

SubmissionBatch SubmissionImporter::read_batch(const fs::path& submissions) const {
  const std::string name = parse_submitter(fs::canonical(submissions).filename()).name;
  const TemporaryDirectory unpacked;
  const bool is_archive = !fs::is_directory(submissions);
  const UnpackFailures failures =
      is_archive ? unpack_batch_archive(submissions, unpacked.path()) : UnpackFailures();
  SubmissionBatch batch = read_entries(is_archive ? unpacked.path() : submissions, name, failures);
  if (batch.entries.empty())
    throw Error("{} contains no student directory or archive", submissions.string());
  if (std::ranges::any_of(batch.entries, [&](const Entry& entry) { return is_lab(entry.name); })) {
    throw Error("{} is one student's work; put it in a parent directory, under the student's name",
                submissions.string());
  }
  return batch;
}

SubmissionBatch SubmissionImporter::read_entries(const fs::path& root,
                                                 const std::string& batch_name,
                                                 const UnpackFailures& failures) const {
  const std::vector<fs::path> entries = list_entries(root);
  SubmissionBatch batch{get_lab_ids()};
  if (entries.size() == 1 && is_wrapper_directory(entries[0], batch_name)) {
    batch = read_entries(entries[0], batch_name, failures);
  } else {
    // Canvas makes an entry of each file that a student uploads.
    std::map<std::string, std::vector<fs::path>> loose_files;
    for (const fs::path& path : entries) {
      if (auto failed = find_failed_entry(path, failures)) {
        batch.entries.push_back(std::move(*failed));
      } else if (is_source_or_answers_file(get_upload_name(path.filename())) &&
                 fs::is_regular_file(fs::symlink_status(path))) {
        loose_files[parse_submitter(path.filename()).format_label()].push_back(path);
      } else {
        batch.entries.push_back(read_entry(path));
      }
    }
    for (const auto& [submitter, paths] : loose_files)
      batch.entries.push_back(read_loose_files(paths));
    std::ranges::sort(batch.entries, {}, &Entry::name);
  }
  for (const fs::path& path : list_directory(root)) {
    if (!is_entry(path) && !is_ignored_name(path.filename()))
      batch.unassigned_files.push_back(decode_file_name(path.filename()));
  }
  return batch;
}

SubmissionBatch SubmissionImporter::read_single_submission(const fs::path& submission) const {
  return {get_lab_ids(), {read_entry(fs::canonical(submission))}};
}

/// Returns the exercise paths in `files`, except those of kit labs that are not selected for
/// import.
std::vector<fs::path> SubmissionImporter::find_exercises(const NamedContents& files) const {
  std::vector<fs::path> exercises;
  for (const auto& [name, content] : files) {
    const std::string directory = to_lower_case(fs::path(name).parent_path().filename());
    if (is_exercise_name(name) &&
        (!is_lab(directory) || std::ranges::count(get_lab_ids(), directory) > 0))
      exercises.emplace_back(name);
  }
  return exercises;
}

Entry SubmissionImporter::read_entry(const fs::path& path) const {
  const SubmissionFiles collected = read_submission_files(path, get_lab_ids());
  Entry entry = make_entry(path);
  add_lab_submissions(collected, entry);
  // With one lab, an exercise elsewhere counts, unless the lab's own directory has an edited one.
  if (labs_.size() == 1 && find_exercises(collected.files).size() > entry.lab_submissions.size() &&
      std::ranges::all_of(entry.lab_submissions, &LabSubmission::is_starter)) {
    entry.lab_submissions.clear();
    add_lab_submissions(read_submission_files(path, {}), entry);
  }
  return entry;
}

Entry SubmissionImporter::read_loose_files(const std::vector<fs::path>& paths) const {
  const auto exercise = std::ranges::find_if(paths, [](const fs::path& path) {
    return is_exercise_name(get_upload_name(path.filename()));
  });
  Entry entry = make_entry(exercise != paths.end() ? *exercise : paths.front());
  SubmissionFiles collected{.includes_all_directories = labs_.size() == 1};
  for (const fs::path& path : paths) {
    SubmissionFiles upload = read_submission_files(path, {}, get_upload_name(path.filename()));
    std::ranges::move(upload.problems, std::back_inserter(collected.problems));
    for (auto& [name, content] : upload.files) {
      if (!collected.files.try_emplace(entry.name + '/' + name, std::move(content)).second)
        collected.problems.push_back(fmt::format("{}: duplicate file {}", entry.name, name));
    }
  }
  if (!collected.problems.empty()) collected.files.clear();
  add_lab_submissions(collected, entry);
  return entry;
}

void SubmissionImporter::add_lab_submissions(const SubmissionFiles& collected, Entry& entry) const {
  entry.problems = collected.problems;
  const std::vector<fs::path> exercises = find_exercises(collected.files);
  if (exercises.size() > kMaxExercises) {
    entry.problems.push_back(fmt::format("{}: {} exercises exceed the limit of {}", entry.name,
                                         exercises.size(), kMaxExercises));
    return;
  }
  for (const fs::path& exercise : exercises) {
    const std::string id = to_lower_case(exercise.parent_path().filename());
    const auto lab = collected.includes_all_directories
                         ? labs_.begin()
                         : std::ranges::find(labs_, id, [](const CourseLab& candidate) {
                             return candidate.spec.id;
                           });
    if (lab != labs_.end()) {
      entry.lab_submissions.push_back(store_submission(collected.files, exercise, lab->spec));
    } else {
      entry.problems.push_back(
          fmt::format("{}: not in a lab directory such as {}, so its lab is unknown",
                      exercise.string(), labs_.front().spec.id));
    }
  }
}

LabSubmission SubmissionImporter::store_submission(const NamedContents& files,
                                                   const fs::path& exercise,
                                                   const LabSpec& lab) const {
  LabSubmission submission{.lab_id = lab.id, .directory = exercise.parent_path()};
  const std::string prefix = submission.directory + '/';
  NamedContents sources = {{kExerciseFile, files.at(exercise)}};
  for (auto file = files.lower_bound(prefix);
       file != files.end() && file->first.starts_with(prefix); ++file) {
    const std::string name = file->first.substr(prefix.size());
    if (to_lower_case(name) == kAnswersFile) {
      const std::string text = decode_if_valid(file->second);
      if (!is_blank_answer_sheet(text, lab)) submission.answers_hash = store_.store_answers(text);
    } else if (name == kStartedFile) {
      submission.note = format_revision_warning(file->second, lab).value_or("");
    } else if (is_source(name) && to_lower_case(name) != kExerciseFile &&
               std::ranges::none_of(fs::path(name), is_archive_name)) {
      sources[name] = file->second;
    }
  }
  submission.fingerprint = store_.store_sources(sources);
  submission.is_starter =
      std::ranges::count_if(
          sources, [](const auto& file) { return is_translation_unit(file.first); }) == 1 &&
      strip_whitespace(decode_if_valid(sources.at(kExerciseFile))) ==
          strip_whitespace(read_file(lab.directory / "starter.cpp"));
  return submission;
}

}  // namespace clinic
