// Lab 10: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_observe_trial(const Setup& setup, Referee& referee);
void evaluate_compare_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
