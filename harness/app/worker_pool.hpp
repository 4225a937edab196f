// Judges a class's exercises in parallel worker processes. The queue is a directory with one empty
// file for each job, named LAB_ID.FINGERPRINT; a worker claims a job by removing its file.
#pragma once

#include "harness/app/checkout.hpp"
#include "harness/grading/jobs.hpp"
#include "harness/results/machine.hpp"

namespace clinic {

/// Returns 2 if `machine` has no GPU, and has the cores and memory for two concurrent checks of
/// each of `labs`, and otherwise 1. The judge has been measured with at most two.
size_t get_default_worker_count(const Machine& machine, const std::vector<CourseLab>& labs);

/// Has up to `worker_count` processes judge those of `jobs` that are neither retries nor appeals.
/// Does nothing if fewer than two would run. A job stays pending if contention might have affected
/// its result. Throws Error if a worker fails.
void run_worker_pool(const Checkout& checkout, const GradeStore& store,
                     const std::vector<Job>& jobs, size_t worker_count);

/// The main loop of a worker: judges jobs from `queue_directory` until it is empty.
void run_worker(const Checkout& checkout, const GradeStore& store, const fs::path& queue_directory);

}  // namespace clinic
