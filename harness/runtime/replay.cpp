#include "harness/runtime/replay.hpp"

namespace clinic {
namespace {

std::string format_start_state_name(int64_t start) {
  return fmt::format("window-{}-before", start);
}
std::string format_end_weights_name(int64_t start) { return fmt::format("window-{}-after", start); }

double compute_relative_error(const torch::Tensor& actual, const torch::Tensor& expected) {
  const auto error = (actual - expected).norm().item<double>();
  return error == 0 ? 0 : error / expected.norm().item<double>();
}

}  // namespace

ReplayWindows::ReplayWindows(const Setup& setup, int64_t steps, int64_t count, int64_t length)
    : window_starts_(setup.unannounced_steps(count, length, steps - length + 1)),
      step_count_(steps),
      window_length_(length) {
  window_starts_.insert(window_starts_.begin(), 0);
  // TF32, cuDNN's default on recent GPUs, has a 10-bit mantissa. Its rounding errors would fail a
  // correct fix.
  at::globalContext().setAllowTF32CuDNN(false);
}

ReplayWindows ReplayWindows::cover_every_step(const Setup& setup, int64_t steps, int64_t length) {
  ReplayWindows windows(setup, steps, /*count=*/0, length);
  if (setup.options().observation) return windows;
  windows.is_consecutive_ = true;
  for (int64_t start = length; start < steps; start += length)
    windows.window_starts_.push_back(start);
  return windows;
}

void ReplayWindows::add(int64_t start) {
  if (std::ranges::count(window_starts_, start) == 0) window_starts_.push_back(start);
}

void ReplayWindows::after_step(Run& run, int64_t step, const TrainingState& state) const {
  for (const int64_t start : window_starts_) {
    if (step + 1 == start)
      run.save(format_start_state_name(start), [&] { return state.tensors(); });
    if (step + 1 == get_end(start))
      run.save(format_end_weights_name(start), weights_of(state.model));
  }
}

void ReplayWindows::report(Referee& referee, const Evidence& evidence,
                           const TrainingState& initial_state,
                           const std::function<void(int64_t)>& take_step,
                           int64_t earlier_steps) const {
  for (const int64_t start : window_starts_) {
    // The first window starts from the referee's weights, so a run cannot substitute its own.
    if (start > 0)
      initial_state.restore(evidence, format_start_state_name(start), earlier_steps + start);
    const torch::Tensor before = flatten(weights_of(initial_state.model));
    const int64_t end = get_end(start);
    for (int64_t step = start; step < end; ++step) take_step(step);
    const torch::Tensor expected = flatten(initial_state.tensors());
    const int64_t weight_count = before.numel();
    const torch::Tensor actual = evidence.load_like(format_end_weights_name(start), before);
    double distance =
        compute_relative_error(actual - before, expected.slice(0, 0, weight_count) - before);
    // A window's last gradient has little effect on the weights, and the next window restores the
    // run's state, so the optimizer's state must be compared too.
    if (is_consecutive_ && end < step_count_) {
      const torch::Tensor state = evidence.load_like(format_start_state_name(end), expected);
      distance = std::max(distance, compute_relative_error(state.slice(0, weight_count),
                                                           expected.slice(0, weight_count)));
    }
    referee.report("update_distance", distance,
                   fmt::format("Steps {} to {} change the weights differently from the starter's.",
                               start, end - 1));
    referee.mark_verified(evidence, start, end);
  }
}

void ReplayWindows::visit_saved_states(
    const Evidence& evidence, const TrainingState& like,
    const std::function<void(int64_t, const torch::Tensor&)>& visit) const {
  const torch::Tensor shape = flatten(like.tensors());
  for (const int64_t start : window_starts_) {
    if (start > 0) visit(start - 1, evidence.load_like(format_start_state_name(start), shape));
  }
}

}  // namespace clinic
