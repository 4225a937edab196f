// Judges a class's exercises in this process, and stores each result as soon as it exists.
#pragma once

#include "harness/app/lab_session.hpp"
#include "harness/grading/class_targets.hpp"
#include "harness/grading/jobs.hpp"

namespace clinic {

class Grader {
 public:
  /// `store` must outlive the grader.
  Grader(const Checkout& checkout, const GradeStore& store, TrustLevel trust_level);

  const Machine& machine() const { return machine_; }
  /// Returns `lab` with the class's calibrated targets: see resolve_class_targets().
  ClassLab resolve_lab(const CourseLab& lab) const;

  /// Judges and stores `jobs` one at a time. After each pass, retries the unsettled ones with the
  /// next seed, for at most kMaxAttempts passes. Calls `on_result` after storing each result.
  void judge_sequentially(std::vector<Job> jobs, const std::function<void()>& on_result = {});

  /// Returns the result of `job` without the course's weights. A host error makes it inconclusive.
  LabResult judge_job(const Job& job);
  void store_result(const Job& job, const LabResult& result);

 private:
  LabSession& open_session(const Job& job);

  const GradeStore& store_;
  uint64_t class_seed_;
  TemporaryDirectory work_directory_;
  SessionOptions options_;
  Machine machine_ = detect_machine(options_.run_options.device);
  std::optional<LabSession> session_;  ///< Cached for one lab and seed.
};

/// Returns "N of M exercises checked", with an estimate of the remaining time once N is 4 or more.
std::string format_grading_progress(size_t done_count, size_t total_count,
                                    Clock::time_point start_time);

}  // namespace clinic
