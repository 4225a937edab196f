#include "harness/app/autograder.hpp"

#include "harness/app/grader.hpp"
#include "harness/grading/feedback.hpp"
#include "harness/grading/submission_importer.hpp"

namespace clinic {
namespace {

void grade_submission(const GradescopeOptions& options) {
  const auto start_time = Clock::now();
  const Course course = open_course(options.checkout);
  const TemporaryDirectory class_directory;
  const GradeStore store(class_directory.path());
  store.create(options.run_options);
  const std::vector<Student> students =
      replay_submission_history({SubmissionImporter(store, course, course.labs)
                                     .read_single_submission(options.submission_path)},
                                {});

  // Called after every check, so that a run that times out leaves partial results.
  const auto write_results = [&] {
    std::vector<LabGrade> grades;
    grades.reserve(course.labs.size());
    for (const CourseLab& lab : course.labs)
      grades.push_back(read_lab_grade(lab, students.at(0), store));
    write_result_file(options.output_file,
                      format_gradescope_results(students.at(0), grades, Clock::now() - start_time));
  };
  Grader grader(options.checkout, store, TrustLevel::kOtherInOwnContainer);
  write_results();
  grader.judge_sequentially(find_jobs(students, course.labs, store), write_results);
}

}  // namespace

void run_autograder(const GradescopeOptions& options) {
  require_result_file("--out", options.output_file);
  try {
    grade_submission(options);
  } catch (const std::exception& error) {
    write_result_file(options.output_file, format_gradescope_error(error.what()));
    throw;
  }
}

}  // namespace clinic
