// Lab 02: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

constexpr int64_t kFramesPerClip = 4;
constexpr double kPixelTolerance = 1.5 / 255;  // Resizing before conversion rounds to uint8.

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_comparison_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
