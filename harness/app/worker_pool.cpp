#include "harness/app/worker_pool.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "harness/app/grader.hpp"
#include "harness/app/kit_build.hpp"
#include "harness/grading/lab_grade.hpp"
#include "harness/results/decide.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

/// A Process whose destructor sends SIGTERM first, so that it can stop its own children.
struct Worker : Process {
  using Process::Process;
  ~Worker() { terminate_gracefully(); }
};

/// Writes the queue entries for `jobs`, and returns the CMake targets that they need.
std::set<std::string> enqueue_jobs(const fs::path& queue_directory, const std::vector<Job>& jobs) {
  std::set<std::string> targets;
  for (const Job& job : jobs) {
    if (job.seed_offset > 0 || !job.appeal_entry.empty()) continue;
    write_file(queue_directory / fmt::format("{}.{}", job.lab->spec.id, job.fingerprint), "");
    targets.insert(job.lab->spec.id + "-starter");
  }
  return targets;
}

/// Removes the workers that have exited. Throws Error if one failed.
void reap_workers(std::list<Worker>& workers) {
  std::erase_if(workers, [](Worker& worker) {
    const std::optional<ProcessExit> exit = worker.poll(Milliseconds(250));
    if (exit && !exit->succeeded())
      throw Error("a grading process {}: {}", exit->describe(),
                  extract_failure_cause(worker.output()));
    return exit.has_value();
  });
}

}  // namespace

size_t get_default_worker_count(const Machine& machine, const std::vector<CourseLab>& labs) {
  const auto fits_twice = [&](const CourseLab& lab) {
    return !machine.memory_limit || *machine.memory_limit >= 2 * get_required_memory(lab.spec);
  };
  return machine.gpu.empty() && machine.cores > 1 && std::ranges::all_of(labs, fits_twice) ? 2 : 1;
}

void run_worker_pool(const Checkout& checkout, const GradeStore& store,
                     const std::vector<Job>& jobs, size_t worker_count) {
  const TemporaryDirectory pool_directory;
  const fs::path queue_directory = pool_directory.path() / "queue";
  fs::create_directory(queue_directory);
  // It contains the workers' temporary directories, and their jobs may run as other users.
  fs::permissions(pool_directory.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::permissions(queue_directory, fs::perms::owner_all);
  const std::set<std::string> targets = enqueue_jobs(queue_directory, jobs);
  const size_t job_count = list_directory(queue_directory).size();
  const size_t process_count = std::min(job_count, worker_count);
  if (process_count < 2) return;
  ProgressIndicator progress;
  build_targets(checkout, {targets.begin(), targets.end()}, progress);

  Command command{{fs::read_symlink("/proc/self/exe"), "grade", "--out", store.get_root(),
                   "--queue", queue_directory}};
  command.environment["TMPDIR"] = pool_directory.path();
  export_course_file(checkout, command);
  std::list<Worker> workers;
  while (workers.size() < process_count) workers.emplace_back(command);
  const auto start_time = Clock::now();
  for (size_t shown_count = job_count + 1; !workers.empty();) {
    reap_workers(workers);
    const size_t queued_count = std::distance(fs::directory_iterator(queue_directory), {});
    const size_t done_count = job_count - std::min(job_count, queued_count + workers.size());
    if (std::exchange(shown_count, done_count) == done_count) continue;
    progress.show(fmt::format("{} at a time: {}", worker_count,
                              format_grading_progress(done_count, job_count, start_time)));
  }
}

void run_worker(const Checkout& checkout, const GradeStore& store,
                const fs::path& queue_directory) {
  Grader grader(checkout, store, TrustLevel::kOther);
  const Course course = open_course(checkout);
  for (const fs::path& entry : list_directory(queue_directory)) {
    if (!fs::remove(entry)) continue;  // Another worker has claimed it.
    const Job job{course.find_lab(entry.stem()), entry.extension().string().substr(1)};
    if (job.lab == nullptr) throw Error("the course file has changed");
    const LabResult result = grader.judge_job(job);
    if (is_unaffected_by_contention(result)) grader.store_result(job, result);
  }
}

}  // namespace clinic
