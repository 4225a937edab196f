// Lab 05: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

constexpr int64_t kWarmUpSteps = 3;

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_timing_trial(const Setup& setup, Referee& referee);
void evaluate_memory_trial(const Setup& setup, Referee& referee);
void evaluate_device_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
