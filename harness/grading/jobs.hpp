// Finds the checks that a class still needs, and partitions them into shards.
#pragma once

#include "harness/grading/lab_grade.hpp"

namespace clinic {

/// A check of one distinct exercise, shared by all students who submitted it.
struct Job {
  const CourseLab* lab;
  std::string fingerprint;
  /// Added to the class's seed, because a seed that gave an unsettled result may do so again.
  uint64_t seed_offset = 0;
  std::string appeal_entry;  ///< See StoredResult::appeal_entry.
};

/// Partition `index` of `count`. `index` is 1-based.
struct Shard {
  size_t index = 1;
  size_t count = 1;
};

/// Parses "INDEX/COUNT", such as "2/8". Throws Error if `text` is invalid.
Shard parse_shard(const std::string& text);

/// Returns a job for each exercise in `shard` that lacks a settled result, ordered by lab. Shard
/// assignment does not depend on stored results. Throws Error if the kit lacks a required revision.
std::vector<Job> find_jobs(const std::vector<Student>& students, const std::vector<CourseLab>& labs,
                           const GradeStore& store, Shard shard = {});

/// Returns a job that repeats the check with the same seed for each lab that `student` has a score
/// in.
std::vector<Job> find_appeals(const Student& student, const std::vector<CourseLab>& labs,
                              const GradeStore& store);

/// Returns whether `result`, measured concurrently with another check, is as valid as one measured
/// alone: it is settled and lost no points to a timing-dependent check.
bool is_unaffected_by_contention(const LabResult& result);

}  // namespace clinic
