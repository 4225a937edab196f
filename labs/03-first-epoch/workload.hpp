// Lab 03: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/workload.hpp"

namespace clinic::workload {

std::string get_epoch_phase_name(int64_t epoch);

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_warm_trial(const Setup& setup, Referee& referee);
void evaluate_starts_trial(const Setup& setup, Referee& referee);
void evaluate_contract_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
