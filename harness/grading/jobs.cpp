#include "harness/grading/jobs.hpp"

#include <algorithm>
#include <regex>

#include "harness/course/scoring.hpp"
#include "harness/results/decide.hpp"
#include "platform/error.hpp"

namespace clinic {

Shard parse_shard(const std::string& text) {
  static const std::regex pattern(R"((\d{1,6})/(\d{1,6}))");
  std::smatch parts;
  if (text.size() < 20 && std::regex_match(text, parts, pattern)) {
    const Shard shard{std::stoul(parts[1]), std::stoul(parts[2])};
    if (shard.index >= 1 && shard.index <= shard.count) return shard;
  }
  throw Error("--shard: expected INDEX/COUNT with 1 <= INDEX <= COUNT, such as 1/8, got '{}'",
              text);
}

std::vector<Job> find_jobs(const std::vector<Student>& students, const std::vector<CourseLab>& labs,
                           const GradeStore& store, Shard shard) {
  std::vector<Job> jobs;
  size_t exercise_index = 0;
  for (const CourseLab& lab : labs) {
    std::map<std::string, std::vector<const Student*>> submitters;
    for (const Student& student : students) {
      const auto submission = student.get_work(lab.spec.id).submission;
      if (submission && !submission->is_starter)
        submitters[submission->fingerprint].push_back(&student);
    }
    for (const auto& [fingerprint, exercise_submitters] : submitters) {
      if (exercise_index++ % shard.count != shard.index - 1) continue;
      const std::vector<StoredResult> results = store.read_results(lab.spec, fingerprint);
      const auto needs_judging = [&](const Student* student) {
        return compute_lab_grade(lab, *student, results).needs_judging();
      };
      if (std::ranges::none_of(exercise_submitters, needs_judging)) continue;
      lab.require_revision();
      const auto attempt_count = std::ranges::count_if(results, [&](const StoredResult& stored) {
        return stored.result.lab.revision == lab.spec.revision && stored.appeal_entry.empty();
      });
      jobs.push_back({&lab, fingerprint, static_cast<uint64_t>(attempt_count)});
    }
  }
  return jobs;
}

std::vector<Job> find_appeals(const Student& student, const std::vector<CourseLab>& labs,
                              const GradeStore& store) {
  std::vector<Job> jobs;
  for (const CourseLab& lab : labs) {
    const LabGrade grade = read_lab_grade(lab, student, store);
    if (!grade.has_exercise() || grade.needs_judging()) continue;
    lab.require_revision();
    jobs.push_back(
        {&lab, grade.work.submission.value().fingerprint,
         grade.results.at(grade.selected_index.value()).seed - store.read_run_options().seed,
         grade.work.entry_name});
  }
  return jobs;
}

bool is_unaffected_by_contention(const LabResult& result) {
  constexpr double kMaxLostFraction = 0.25;
  const auto is_timing_failure = [](const CheckResult& check) {
    return check.spec.noisy && check.status == Status::kFail;
  };
  // A failed run may have been caused by a timeout.
  const auto has_run_failure = [&](Device device) {
    const CheckResult* gate = find_check(result, make_run_gate(device));
    return gate != nullptr && gate->status == Status::kFail;
  };
  const bool failed_to_run =
      result.is_built && (has_run_failure(Device::kCpu) || has_run_failure(Device::kCuda));
  return is_settled(result) && !failed_to_run && result.lost_share <= kMaxLostFraction &&
         std::ranges::none_of(result.checks, is_timing_failure);
}

}  // namespace clinic
