#include "harness/grading/submission_importer.hpp"

#include <fmt/ranges.h>

#include "tests/kit_labs.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

constexpr const char* kExercise = "01-denormals/exercise.cpp";

std::string zip(const NamedContents& files) { return pack_archive(files, ArchiveFormat::kZip); }

class BatchImport : public testing::Test {
 protected:
  fs::path get_path(const std::string& name) const { return temporary_.path() / name; }

  void write_batch_files(const NamedContents& files) const {
    for (const auto& [name, content] : files) {
      fs::create_directories((get_path("week") / name).parent_path());
      write_file(get_path("week") / name, content);
    }
  }

  SubmissionBatch import_batch(const std::string& name = "week") const {
    return SubmissionImporter(store_, course_, labs_).read_batch(get_path(name));
  }

  /// Returns one line per entry: its submitter, its exercises' contents and its problems.
  std::vector<std::string> summarise_batch(const SubmissionBatch& batch) const {
    std::vector<std::string> lines;
    for (const Entry& entry : batch.entries) {
      std::vector<std::string> parts = {entry.submitter.name};
      for (const LabSubmission& submission : entry.lab_submissions)
        parts.push_back(store_.read_sources(submission.fingerprint).at("exercise.cpp"));
      parts.insert(parts.end(), entry.problems.begin(), entry.problems.end());
      lines.push_back(fmt::to_string(fmt::join(parts, "|")));
    }
    return lines;
  }

  TemporaryDirectory temporary_;
  GradeStore store_{get_path("class")};
  Course course_{{}, load_kit_catalogue()};
  std::vector<CourseLab> labs_ = course_.select_labs({"1", "2"});
};

TEST_F(BatchImport, ReadsDirectoryArchiveAndWrappedArchiveIdentically) {
  const NamedContents files = {
      {"a/work/01-denormals/exercise.cpp", "A"},
      {"a/work/03-first-epoch/exercise.cpp", "not asked for"},
      {"b_LATE_1_2_submission.zip",
       zip({{"x.tgz", pack_archive({{kExercise, "B"}}, ArchiveFormat::kTarGz)}})},
      {"Ç c_3_assignsubmission_file/s.zip",
       zip({{"01-Denormals/Exercise.cpp", "C"}, {"__MACOSX/x/exercise.cpp", ""}})},
      {"__MACOSX/._a", ""},
      {".DS_Store", ""},
      {"index.html", ""}};
  NamedContents nested;
  for (const auto& [name, content] : files) nested["Week 1/" + name] = content;
  write_batch_files(files);
  write_file(get_path("flat.zip"), zip(files));
  write_file(get_path("deep.zip"), zip(nested));
  for (const char* name : {"week", "flat.zip", "deep.zip"}) {
    EXPECT_THAT(summarise_batch(import_batch(name)), ElementsAre("a|A", "b|B", "Ç c|C")) << name;
    EXPECT_THAT(import_batch(name).unassigned_files, ElementsAre("index.html"));
  }
}

TEST_F(BatchImport, DoesNotTreatSingleEntryAsWrapperDirectory) {
  write_batch_files(
      {{"a/work/01-denormals/exercise.cpp", "A"}, {"a/labs/01-denormals/starter.cpp", ""}});
  EXPECT_THAT(summarise_batch(import_batch()), ElementsAre("a|A"));
  EXPECT_ERROR(import_batch("week/a/work"), "is one student's work");
  EXPECT_ERROR(import_batch("week/a/labs/01-denormals"), "no student directory or archive");
}

TEST_F(BatchImport, ImportsOnlyExerciseFiles) {
  write_batch_files(
      {{"a/01-denormals/exercise.cpp",
        replace_all(read_file(labs_[0].spec.directory / "starter.cpp"), "\n", "\r\n")},
       {"a/01-denormals/more/fix.hpp", "F"},
       {"a/01-denormals/lab.toml", ""},
       {"a/01-denormals/exercise.cpp.backup-1", ""},
       {"a/01-denormals/answers.md", "Because"},
       {"a/01-denormals/started.json", R"({"revision": 1})"},
       {"a/CMakeLists.txt", ""}});
  const LabSubmission submission = import_batch().entries.at(0).lab_submissions.at(0);
  EXPECT_THAT(store_.read_sources(submission.fingerprint),
              ElementsAre(Pair("exercise.cpp", testing::_), Pair("more/fix.hpp", "F")));
  EXPECT_EQ(store_.read_answers(submission.answers_hash), "Because");
  EXPECT_THAT(submission.note, HasSubstr("started from revision 1"));
  EXPECT_TRUE(submission.is_starter);
}

TEST_F(BatchImport, IsolatesAndReportsInvalidEntries) {
  NamedContents many_files = {{kExercise, "M"}};
  for (int i = 0; i < 10'001; ++i) many_files[std::to_string(i)] = "";
  const std::string intact_archive =
      zip({{kExercise, "T"}, {"z", read_file(labs_[0].spec.directory / "README.md")}});
  write_batch_files(
      {{"big.zip", zip({{kExercise, "B"}, {"zeros", std::string(size_t{65} << 20U, '\0')}})},
       {"cut.zip", intact_archive.substr(0, intact_archive.size() / 2)},
       {"deep.zip", zip({{"2.zip", zip({{"3.zip", zip({{"4.zip", zip({{kExercise, "D"}})}})}})}})},
       {"good/01-denormals/exercise.cpp", "G"},
       {"good/other.rar", "not an archive"},
       {"long/01-denormals/exercise.cpp", std::string((size_t{1} << 20U) + 1, 'a')},
       {"loose/exercise.cpp", "L"},
       {"loose_1_2_exercise.cpp", "L"},
       {"many.zip", zip(many_files)},
       {"out.zip", zip({{"../good/01-denormals/exercise.cpp", "O"}})}});
  fs::create_directories(get_path("week/symlink_file/01-denormals"));
  fs::create_symlink(get_path("week/good") / kExercise, get_path("week/symlink_file") / kExercise);
  fs::create_directory_symlink(get_path("week/good"), get_path("week/symlink_top"));
  const auto matches = [](const char* pattern) { return testing::MatchesRegex(pattern); };
  EXPECT_THAT(
      summarise_batch(import_batch()),
      ElementsAre("big|big.zip: the unpacked size exceeds the 64 MiB limit",
                  matches("cut[|]cut.zip: .*"), matches("deep[|]deep.zip/.*depth limit of 3"),
                  matches("good[|]G[|]good/other.rar: .*"),
                  "long|long: exercise.cpp exceeds the 1 MiB limit",
                  matches("loose[|]loose/.*not in a lab directory.*"),
                  matches("loose[|]loose_1_2.*not in a lab directory.*"),
                  "many|many.zip: the file count exceeds the limit of 10000",
                  matches("out[|]out.zip: the name.*"),
                  matches("symlink_file[|]symlink_file/.*symbolic link.*"),
                  matches("symlink_top[|]symlink_top: symbolic link.*")));
}

TEST_F(BatchImport, RejectsCorruptBatchArchive) {
  write_file(get_path("week.zip"), "name,id\n");
  EXPECT_ERROR(import_batch("week.zip"), "cannot read the submissions in");
  EXPECT_THAT(store_.read_batches(), IsEmpty());
}

/// Returns a zip whose names have `legacy_byte` for each "#", and no UTF-8 flag.
std::string make_legacy_zip(const NamedContents& files, char legacy_byte) {
  return replace_all(zip(files), "M#ller", std::string("M") + legacy_byte + "ller");
}

TEST_F(BatchImport, DecodesNonUtf8NamesAsCodePage437) {
  write_file(get_path("a.zip"),
             make_legacy_zip({{"M#ller/01-denormals/exercise.cpp", "A"}}, '\x81'));
  EXPECT_THAT(summarise_batch(import_batch("a.zip")), ElementsAre("Müller|A"));
  write_file(get_path("a.zip"),
             make_legacy_zip({{R"(M#ller\01-denormals\exercise.cpp)", "A"}}, '\x81'));
  EXPECT_THAT(summarise_batch(import_batch("a.zip")), ElementsAre("Müller|A"))
      << "As PowerShell writes it";
  write_batch_files({{"M\x94ller/01-denormals/exercise.cpp", "B"}});
  EXPECT_THAT(summarise_batch(import_batch()), ElementsAre("Möller|B"));
}

TEST_F(BatchImport, ExtractionFailureAffectsOnlyItsEntry) {
  const std::string long_name(300, 'x');
  write_file(get_path("a.zip"), zip({{"a/" + long_name + ".pdf", ""},
                                     {"a/01-denormals/exercise.cpp", "A"},
                                     {"b/01-denormals", "a file in the way"},
                                     {"b/01-denormals/exercise.cpp", "B"},
                                     {"c_3_9_" + long_name + ".zip", zip({{kExercise, "C"}})}}));
  EXPECT_THAT(summarise_batch(import_batch("a.zip")),
              ElementsAre("a|A", testing::StartsWith("b|b/01-denormals/exercise.cpp: "), "c|C"));
}

TEST_F(BatchImport, ImportsExerciseOutsideLabDirectoryOnlyForSingleLab) {
  write_batch_files({{"a_1_5_exercise-2.cpp", "A"},
                     {"a_1_6_helper.hpp", "H"},
                     {"b b_2_assignsubmission_file/exercise.cpp", "B"},
                     {"c.zip", zip({{"Exercise.cpp", "C"}})},
                     {"d/01-denormals/exercise.cpp", "D"},
                     {"d/old/exercise.cpp", "old"}});
  EXPECT_THAT(summarise_batch(import_batch()), testing::Each(HasSubstr("its lab is unknown")));
  labs_ = course_.select_labs({"1"});
  const SubmissionBatch batch = import_batch();
  EXPECT_THAT(summarise_batch(batch),
              ElementsAre("a|A", "b b|B", "c|C", testing::StartsWith("d|D|")));
  EXPECT_EQ(
      store_.read_sources(batch.entries.front().lab_submissions.at(0).fingerprint).at("helper.hpp"),
      "H");
}

TEST_F(BatchImport, IgnoresBlankAnswerSheetOfFirstRelease) {
  const std::string sheet =
      read_file(fs::path(CLINIC_SOURCE_DIR) / "tests/release-0.1.0/blank-answers-01.md");
  write_batch_files({{"a/01-denormals/exercise.cpp", "A"},
                     {"a/01-denormals/answers.md", sheet},
                     {"b/01-denormals/exercise.cpp", "B"},
                     {"b/01-denormals/answers.md", sheet + "Because."}});
  const SubmissionBatch batch = import_batch();
  EXPECT_EQ(batch.entries.at(0).lab_submissions.at(0).answers_hash, "");
  EXPECT_NE(batch.entries.at(1).lab_submissions.at(0).answers_hash, "");
}

TEST_F(BatchImport, DecodesUtf16Answers) {
  write_batch_files({{"a/01-denormals/exercise.cpp", "A"},
                     {"a/01-denormals/answers.md", std::string("\xFF\xFEN\0\xE9\0", 6)}});
  EXPECT_EQ(store_.read_answers(import_batch().entries.at(0).lab_submissions.at(0).answers_hash),
            "Né");
}

TEST_F(BatchImport, PrefersEditedExerciseToUnmodifiedStarter) {
  labs_ = course_.select_labs({"1"});
  write_batch_files(
      {{"a/01-denormals/exercise.cpp", read_file(labs_[0].spec.directory / "starter.cpp")},
       {"a/copy/exercise.cpp", "A"},
       {"b_2_9_exercise (1).cpp", "B"}});
  EXPECT_THAT(summarise_batch(import_batch()), ElementsAre(testing::EndsWith("|A"), "b|B"));
}

TEST_F(BatchImport, DoesNotSplitPathWithinShiftJisCharacter) {
  const std::string packed =
      zip({{R"(#1##\01-denormals\exercise.cpp)", "A"}, {R"(#2##\01-denormals\exercise.cpp)", "B"}});
  write_file(get_path("a.zip"), replace_all(replace_all(packed, "#1##", "\x94\x5C\x93\x6F"), "#2##",
                                            "\x94\x5C\x90\xA8"));
  EXPECT_THAT(summarise_batch(import_batch("a.zip")),
              testing::UnorderedElementsAre(testing::EndsWith("|A"), testing::EndsWith("|B")));
}

TEST_F(BatchImport, UnsafePathAffectsOnlyItsEntry) {
  write_file(get_path("a.zip"),
             zip({{"/a/01-denormals/exercise.cpp", "A"}, {"b/01-denormals/exercise.cpp", "B"}}));
  EXPECT_THAT(
      summarise_batch(import_batch("a.zip")),
      ElementsAre("a|a/01-denormals/exercise.cpp: the path is not inside the batch", "b|B"));
}

TEST_F(BatchImport, RejectsCorruptLocalHeader) {
  std::string packed = zip({{"a/01-denormals/exercise.cpp", "A"},
                            {"b/01-denormals/exercise.cpp", "B"},
                            {"c/01-denormals/exercise.cpp", "C"}});
  packed[packed.find("PK\3\4", 1)] = 0;
  write_file(get_path("a.zip"), packed);
  EXPECT_ERROR(import_batch("a.zip"), "cannot read the submissions");
}

}  // namespace
}  // namespace clinic
