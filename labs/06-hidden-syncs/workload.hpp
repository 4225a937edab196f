// Lab 06: declarations shared by workload.cpp and referee.cpp. Exercises use lab.hpp instead.
#pragma once

#include "harness/runtime/replay.hpp"
#include "harness/runtime/workload.hpp"
#include "network.hpp"

namespace clinic::workload {

enum class StepKind : uint8_t { kTrain, kTest, kReport };

struct Step {
  StepKind kind;
  int64_t batch_size = 0;
};

/// Returns the kind and batch size of each step of a run.
std::vector<Step> plan_steps(const Setup& setup);

/// The columns of a saved epoch report: the exercise's values, then the model's reference timings.
enum ReportColumn : uint8_t {
  kTrainLoss,
  kTestLoss,
  kForward,
  kBackward,
  kStatistics,
  kCopy,
  kReferenceForward,
  kReferenceBackward,
  kColumnCount
};

/// The model, optimizer and batches of a run. They are identical in all processes with the same
/// seed.
class TrainingSession {
 public:
  explicit TrainingSession(const Setup& setup);

  /// Returns true if `step` ended an epoch.
  bool run_step(int64_t step);

  /// Returns the last epoch's values in ReportColumn order, and resets the model's timings.
  torch::Tensor take_report();

  TrainingState state() { return {*model_, *optimizer_}; }

 private:
  torch::Device device_;
  std::vector<Step> steps_;
  std::vector<lab::Batch> batches_;
  std::shared_ptr<lab::Network> model_;
  std::unique_ptr<torch::optim::SGD> optimizer_;
  std::unique_ptr<lab::Trainer> trainer_;
  lab::EpochReport report_;
};

int64_t count_steps(const Setup& setup);

/// Returns a single window that covers the whole run, which has few updates.
ReplayWindows make_replay_window(const Setup& setup);

// Defined in referee.cpp, and registered by trial name in define_workload().
void evaluate_epochs_trial(const Setup& setup, Referee& referee);
void evaluate_observe_trial(const Setup& setup, Referee& referee);

}  // namespace clinic::workload
