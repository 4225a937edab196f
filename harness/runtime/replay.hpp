// Verifies that an exercise makes the starter's weight updates, by replaying short windows of
// steps.
//
// Over a whole run, rounding errors grow until a correct fix is indistinguishable from a wrong one.
// Over a few steps the two differ by orders of magnitude.
#pragma once

#include <functional>

#include "harness/runtime/referee.hpp"
#include "harness/runtime/run.hpp"
#include "harness/runtime/setup.hpp"
#include "harness/runtime/training_state.hpp"

namespace clinic {

class ReplayWindows {
 public:
  /// Creates windows of `length` steps: one at step 0, and `count` from Setup::unannounced_steps().
  /// Construct it before the first step, because it disables TF32 in cuDNN.
  ReplayWindows(const Setup& setup, int64_t steps, int64_t count, int64_t length);

  /// Returns consecutive windows of `length` steps that cover the whole run. The optimizer's state
  /// is then compared too. An observation run gets only the first window.
  static ReplayWindows cover_every_step(const Setup& setup, int64_t steps, int64_t length);

  /// Adds a window that begins at step `start`, unless there is one.
  void add(int64_t start);

  /// For the run: saves `state` at window boundaries. Call it after each step.
  void after_step(Run& run, int64_t step, const TrainingState& state) const;

  /// For the referee: replays each window by calling `take_step`, which must update
  /// `initial_state`, the state that the run began with. Reports "update_distance" for each window:
  /// norm(run's update - starter's update) / norm(starter's update). For a resumed run,
  /// `earlier_steps` is the number of steps before it.
  void report(Referee& referee, const Evidence& evidence, const TrainingState& initial_state,
              const std::function<void(int64_t step)>& take_step, int64_t earlier_steps = 0) const;

  /// For the referee: calls `visit` with the saved TrainingState::tensors(), as one vector, after
  /// each step that precedes a window.
  void visit_saved_states(
      const Evidence& evidence, const TrainingState& like,
      const std::function<void(int64_t step, const torch::Tensor&)>& visit) const;

 private:
  int64_t get_end(int64_t start) const { return std::min(start + window_length_, step_count_); }

  std::vector<int64_t> window_starts_;
  int64_t step_count_;
  bool is_consecutive_ = false;
  int64_t window_length_;
};

}  // namespace clinic
