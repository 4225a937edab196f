// Lab 09: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

constexpr int64_t kSmallSteps = 8;
constexpr int64_t kLargeOverSmall = 16;

// Defined in referee.cpp, and registered by trial name in define_workload().
void referee_observe(const Setup& setup, Referee& referee);
void referee_compare(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
