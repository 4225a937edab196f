// Lab 01: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/replay.hpp"
#include "harness/runtime/workload.hpp"
#include "lab.hpp"

namespace clinic::workload {

/// The model, optimizer and batches of a run. They are identical in all processes with the same
/// seed.
class TrainingSession {
 public:
  explicit TrainingSession(const Setup& setup);

  void run_step(int64_t step);

  void train_on_batch(const torch::Tensor& images, int64_t step);

  TrainingState state() const { return {*model_, *optimizer_}; }

 private:
  std::shared_ptr<lab::AutoEncoder> model_;
  std::unique_ptr<torch::optim::Optimizer> optimizer_;
  Tensors batches_;
};

ReplayWindows make_replay_windows(const Setup& setup, int64_t steps);

/// Restores the final state in `checkpoint`, and returns the number of steps that preceded it.
int64_t resume_training(const Setup& setup, const TrainingSession& training,
                        const Evidence& checkpoint);

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_training_trial(const Setup& setup, Referee& referee);
void evaluate_timing_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
