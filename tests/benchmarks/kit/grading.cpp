// Grading a class, against a fresh build and a ctest run for each student.
#include <fmt/ranges.h>

#include "benchmark.hpp"
#include "platform/error.hpp"

namespace clinic::benchmarks {
namespace {

constexpr size_t kMaxLabs = 6;
constexpr Seconds kGoalPerStudent{30};

/// Everyone has our solutions, each with a comment of their own so that no result is shared.
void write_class(const fs::path& submissions_directory, const std::vector<LabSpec>& labs,
                 int students) {
  for (int student = 1; student <= students; ++student) {
    for (const LabSpec& lab : labs) {
      append_file(copy_solution(submissions_directory / fmt::format("student-{}", student), lab),
                  fmt::format("// {}\n", student));
    }
  }
}

/// A grader that failed everyone would be quick.
std::string count_passes(const fs::path& graded) {
  int passed = 0;
  int all = 0;
  for (const auto& entry : fs::recursive_directory_iterator(graded / "records/results")) {
    if (entry.path().extension() != ".json") continue;
    const nlohmann::json record = nlohmann::json::parse(read_file(entry.path()));
    ++all;
    if (record.at("labs").at(0).at("verdict") == "pass") ++passed;
  }
  return fmt::format("{} of its {} checks passed.", passed, all);
}

}  // namespace

void compare_grading(Benchmark& benchmark) {
  std::vector<LabSpec> labs = benchmark.labs;
  labs.resize(std::min(labs.size(), kMaxLabs));
  std::vector<std::string> ids;
  std::vector<std::string> starters;
  for (const LabSpec& lab : labs) {
    ids.push_back(lab.id);
    starters.push_back(lab.id + "-starter");
  }
  build_targets(get_checkout(), starters, benchmark.progress);
  const TemporaryDirectory temporary_directory;
  const fs::path submissions_directory = temporary_directory.path() / "week";
  const fs::path graded = temporary_directory.path() / "class";
  write_class(submissions_directory, labs, benchmark.students);

  benchmark.progress.show(fmt::format("Grading {} students", benchmark.students));
  const Seconds ours =
      time_command(make_clinic_command(benchmark.session_options,
                                       {"grade", submissions_directory, "--out", graded, "--labs",
                                        fmt::to_string(fmt::join(ids, ","))})) /
      benchmark.students;

  // The peer shares nothing between students, so one of them stands for all.
  benchmark.progress.show("A fresh build and ctest, for one student");
  const FileLock timing_lock = acquire_timing_lock();
  const fs::path fresh = temporary_directory.path() / "build/fresh";
  Command build{{CLINIC_CMAKE, "--build", fresh, "--target", "clinic"}};
  build.arguments.insert(build.arguments.end(), starters.begin(), starters.end());
  Command ctest{{CLINIC_CTEST, "--test-dir", fresh, "-L", "grade", "--no-tests=error", "-R",
                 fmt::format("^({})$", fmt::join(ids, "|"))}};
  ctest.environment["CLINIC_WORK"] = submissions_directory / "student-1";
  export_course_file(get_checkout(), ctest);
  Seconds building = time_command(
      {{CLINIC_CMAKE, "--preset", get_build_root().filename(), "-B", fresh}, get_source_root()});
  building += time_command(build);
  const Seconds testing = time_command(ctest);

  benchmark.report(
      {fmt::format("grading {} students on {} labs, each", benchmark.students, labs.size()),
       "s",
       4,
       {{ours.count(), (building + testing).count()}},
       fmt::format("Ours: {} The peer: one student, with {:.0f} s of it in ctest.",
                   count_passes(graded), testing.count())});
  benchmark.report(
      {"grading, each against 30 s", "s", 1, {{ours.count(), kGoalPerStudent.count()}}});
}

}  // namespace clinic::benchmarks
