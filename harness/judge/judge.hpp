// Checks or observes one lab. A check involves these processes:
//
// The judge is this process (`clinic`). It never loads an exercise. It starts all the other
// processes, measures them through /proc, serves the data mirror from its own threads, and decides
// the verdict.
//
// The compiler and the linker build the exercise into a lab program (exercise_build.hpp).
//
// A run is a new process of a lab program: the exercise's or the solution's, or the starter's as
// the baseline. It sends a mark at each phase boundary and blocks until the judge has sampled its
// time and memory (monitor.hpp). It saves its evidence to a directory.
//
// The referee is the starter's program in another mode, so it contains no student code. After a
// trial's runs it reads their records and evidence, and sends the measurements that the judge
// compares with the lab's bounds (trial_runner.hpp).
//
// Each of these children starts as `confine`, which applies a sandbox policy to itself and then
// calls exec (sandbox/main.cpp). The process that the judge started is therefore the one that it
// measures.
#pragma once

#include <functional>
#include <list>

#include "harness/judge/trial_runner.hpp"
#include "harness/results/result.hpp"

namespace clinic {

struct Subject {
  Variant variant;
  /// Returns the programs to run, and builds them first if necessary. May throw SubjectFailure.
  std::function<Programs()> build;
};

/// Repeats the lab's trials until every check is decided, a gate fails, or the time budget is
/// spent. `fixtures` has `lab` on the CPU, on the GPU, or on both in that order. A host error on
/// the CPU throws Error; one on the GPU is returned in the result, for find_gpu_error().
LabResult judge_lab(const LabSpec& lab, std::list<LabFixture>& fixtures, const Subject& subject,
                    const RunOptions& run_options, const ProgressSink& progress);

/// Runs the lab's observe trial once.
Observation observe_lab(const LabSpec& lab, TrialRunner& runner, Variant variant);

}  // namespace clinic
