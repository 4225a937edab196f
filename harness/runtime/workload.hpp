// The interface that a lab's workload.cpp implements. It also includes the core authoring API.
#pragma once

#include <functional>
#include <map>
#include <source_location>

#include "harness/runtime/contract.hpp"
#include "harness/runtime/referee.hpp"
#include "harness/runtime/run.hpp"
#include "harness/runtime/same_work.hpp"
#include "harness/runtime/setup.hpp"

namespace clinic {

struct Workload {
  /// Optional. Calls the exercise's functions that are needed before training, in a phase whose
  /// time is charged to the exercise.
  std::function<void(Device)> ask_exercise;
  /// Returns the number of steps in a run.
  std::function<int64_t(const Setup&)> steps = [](const Setup& setup) {
    return setup.knob("steps");
  };
  /// Builds all state from scratch and calls Run::each_step() once.
  std::function<void(const Setup&, Run&)> train;
  /// Maps each trial in lab.toml to the referee function that computes metrics from its runs.
  std::map<std::string, std::function<void(const Setup&, Referee&)>> trials;
  /// Calls the exercise on edge inputs, for the trial "contract": see contract.hpp.
  std::function<void(const Setup&, Contract&)> contract;
  /// The lab's directory is that of the source file that constructs this object.
  std::source_location origin = std::source_location::current();
};

/// Each lab defines this.
Workload define_workload();

}  // namespace clinic
