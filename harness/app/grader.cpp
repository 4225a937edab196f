#include "harness/app/grader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/app/lab_check.hpp"
#include "harness/course/scoring.hpp"
#include "harness/course/workspace.hpp"
#include "harness/grading/lab_grade.hpp"
#include "harness/results/decide.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

LabResult make_host_error_result(const LabSpec& lab, const std::string& cause) {
  LabResult result{.lab = lab,
                   .checks = {{.spec = {.quantity = {kJudgedCheck, "Could be judged"},
                                        .bound = {.is_upper = false, .value = 1}},
                               .reason = cause}}};
  for (const CheckSpec& check : lab.checks) result.checks.push_back(decide_check(check, {}));
  decide_lab(result);
  return result;
}

}  // namespace

std::string format_grading_progress(size_t done_count, size_t total_count,
                                    Clock::time_point start_time) {
  std::string text = fmt::format("{} of {} exercises checked", done_count, total_count);
  if (done_count < 4) return text;
  const std::chrono::duration<double, std::ratio<60>> elapsed = Clock::now() - start_time;
  return fmt::format("{}, about {:.0f} min to go", text,
                     std::ceil(elapsed.count() * static_cast<double>(total_count - done_count) /
                               static_cast<double>(done_count)));
}

Grader::Grader(const Checkout& checkout, const GradeStore& store, TrustLevel trust_level)
    : store_(store),
      class_seed_(store.read_run_options().seed),
      options_{.checkout = {checkout.course_file, work_directory_.path()},
               .run_options = store.read_run_options(),
               .trust_level = trust_level} {}

ClassLab Grader::resolve_lab(const CourseLab& lab) const {
  return resolve_class_targets(store_, lab.spec, open_calibrations(options_.checkout), machine_);
}

LabSession& Grader::open_session(const Job& job) {
  const uint64_t seed = class_seed_ + job.seed_offset;
  if (!session_ || session_->labs().front().spec.id != job.lab->spec.id ||
      options_.run_options.seed != seed) {
    session_.reset();
    options_.run_options.seed = seed;
    return session_.emplace(options_, std::vector{resolve_lab(*job.lab).spec}, Variant::kExercise,
                            SessionMode::kGrade);
  }
  return *session_;
}

LabResult Grader::judge_job(const Job& job) {
  LabSession& session = open_session(job);
  const fs::path lab_directory = Workspace(work_directory_.path()).get_lab_directory(job.lab->spec);
  remove_directory(lab_directory);
  require_disk_space(work_directory_.path());
  try {
    for (const auto& [name, content] : store_.read_sources(job.fingerprint)) {
      fs::create_directories((lab_directory / name).parent_path());
      write_file(lab_directory / name, content);
    }
    LabResult result = session.judge_variant(session.labs().front(), Variant::kExercise);
    result.output = replace_all(result.output, work_directory_.path() / "", "");
    return result;
  } catch (const std::exception& error) {
    require_disk_space(work_directory_.path());
    return make_host_error_result(job.lab->spec, fmt::format("Host error: {}", error.what()));
  }
}

void Grader::store_result(const Job& job, const LabResult& result) {
  store_.add_result(job.fingerprint,
                    nlohmann::json::parse(open_session(job).format_json(std::vector{result})),
                    job.appeal_entry);
}

void Grader::judge_sequentially(std::vector<Job> jobs, const std::function<void()>& on_result) {
  ProgressIndicator progress;
  for (int attempt = 1; attempt <= kMaxAttempts; ++attempt) {
    const auto start_time = Clock::now();
    std::vector<Job> unsettled;
    for (size_t index = 0; index < jobs.size(); ++index) {
      Job job = jobs[index];
      progress.clear();
      open_session(job);  // This may show the progress of a build.
      progress.show(fmt::format("{}{}: {}", job.lab->spec.id, attempt > 1 ? ", again" : "",
                                format_grading_progress(index, jobs.size(), start_time)));
      const LabResult result = judge_job(job);
      store_result(job, result);
      if (on_result) on_result();
      ++job.seed_offset;
      if (!is_settled(score_in_course(result, *job.lab))) unsettled.push_back(job);
    }
    jobs = std::move(unsettled);
  }
}

}  // namespace clinic
