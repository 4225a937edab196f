// Lab 02: the referee, which computes the metrics in lab.toml from each trial's runs.
#include <torch/torch.h>

#include "harness/contract/quantile.hpp"
#include "workload.hpp"

namespace clinic::workload {
namespace {

struct Epoch {
  torch::Tensor clips;  ///< One row per clip.
  torch::Tensor labels;
};

Epoch load_epoch(const Evidence& evidence, int64_t side) {
  const torch::Tensor labels = evidence.load("labels");
  const torch::Tensor clips =
      torch::empty({labels.numel(), kFramesPerClip * kChannels * side * side});
  evidence.load_into("clips", {clips});
  return {clips, labels};
}

/// Matches each delivered clip with the nearest unmatched clip of the starter, ignoring order.
void compare_samples(const Setup& setup, Referee& referee) {
  const Epoch expected = load_epoch(referee.evidence("starter"), setup.knob("side"));
  const Epoch delivered = load_epoch(referee.evidence("exercise"), setup.knob("side"));
  const torch::Tensor distances = torch::cdist(delivered.clips, expected.clips);
  int64_t correct_count = 0;
  for (int64_t clip = 0; clip < delivered.clips.size(0); ++clip) {
    const auto match = distances[clip].argmin().item<int64_t>();
    const auto error = (delivered.clips[clip] - expected.clips[match]).abs().max().item<double>();
    if (distances[clip][match].isfinite().item<bool>() && error <= kPixelTolerance &&
        delivered.labels[clip].equal(expected.labels[match])) {
      ++correct_count;
      distances.select(1, match).fill_(INFINITY);
    }
  }
  referee.mark_verified(referee.evidence("exercise"));
  const int64_t missing_count = expected.clips.size(0) - correct_count;
  const int64_t extra_count = delivered.clips.size(0) - correct_count;
  referee.report("wrong_samples", static_cast<double>(std::max(missing_count, extra_count)),
                 fmt::format("Of the starter's {} clips, {} are missing; {} of yours are "
                             "duplicates, or have incorrect pixels or labels.",
                             expected.clips.size(0), missing_count, extra_count));
}

double sum_values(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end());
}

/// Returns the resident memory that the loader adds, including hooks and static initialisers.
Mebibytes get_added_memory(const RunRecord& run) {
  const PhaseRecord& train = run.phase("train");
  return train.peak_after - train.resident_before + run.head_start("train").memory;
}

/// Returns each step's time outside the model, in milliseconds. Work done before the first step
/// counts towards that step.
std::vector<double> compute_wait_times(const RunRecord& run) {
  std::vector<double> wait_times = run.series.at(kStepSeries);
  for (size_t step = 0; step < wait_times.size(); ++step) {
    wait_times[step] = std::max(wait_times[step] - run.series.at("model_ms").at(step), 0.0);
  }
  wait_times.at(0) += Milliseconds(Seconds(run.head_start("train").seconds)).count();
  return wait_times;
}

double compute_wait_fraction(const RunRecord& run) {
  const double total_wait = sum_values(compute_wait_times(run));
  return total_wait / (total_wait + sum_values(run.series.at("model_ms")));
}

/// Returns the epoch time without the model's run-queue delay, whether other processes or the
/// loader caused it. Wait times are not reduced, because a loader may busy-wait.
double compute_epoch_seconds(const RunRecord& run) {
  const PhaseRecord& train = run.phase("train");
  const Seconds reported_queue_time = Milliseconds(sum_values(run.series.at("model_queued_ms")));
  const double queue_seconds =
      std::clamp(reported_queue_time.count(), 0.0, std::max(train.queued_seconds, 0.0));
  // A run-queue delay has no cost while the model would be waiting for data anyway.
  return run.seconds_with_init("train") + train.lost_seconds -
         queue_seconds * (1 - compute_wait_fraction(run));
}

void report_stalls(const RunRecord& run, Referee& referee) {
  const std::vector<double> wait_times = compute_wait_times(run);
  const std::vector<double>& model_times = run.series.at("model_ms");
  referee.report("waiting_share", compute_wait_fraction(run));
  // Every loader is slow until its queue first fills, and "waiting_share" already includes that.
  const std::vector<double> steady_state_waits(wait_times.begin() + std::ssize(wait_times) / 4,
                                               wait_times.end());
  referee.report("tail_over_median", 1 + quantile(steady_state_waits, 0.95) / median(model_times));
}

/// Reports the median number of steps between stalls. A stall is a wait that exceeds both twice the
/// median step time and a third of the longest wait.
void report_stall_period(const RunRecord& run, Referee& referee) {
  const std::vector<double> wait_times = compute_wait_times(run);
  const double stall_threshold =
      std::max(2 * median(run.series.at(kStepSeries)), std::ranges::max(wait_times) / 3);
  std::vector<double> stall_intervals;
  for (size_t step = 1, previous_stall = 0; step < wait_times.size(); ++step) {
    if (wait_times[step] > stall_threshold)
      stall_intervals.push_back(static_cast<double>(step - std::exchange(previous_stall, step)));
  }
  if (stall_intervals.size() > 1) referee.report("period", median(stall_intervals));
}

}  // namespace

void evaluate_comparison_trial(const Setup& setup, Referee& referee) {
  const RunRecord& starter = referee.run("starter");
  const RunRecord& exercise = referee.run("exercise");
  compare_samples(setup, referee);
  referee.report("bytes_over_starter", static_cast<double>(exercise.bytes_served) /
                                           static_cast<double>(starter.bytes_served));
  report_stalls(exercise, referee);
  referee.report("speed_up", compute_epoch_seconds(starter) / compute_epoch_seconds(exercise));
  referee.report("start_over_starter",
                 compute_wait_times(exercise).at(0) / compute_wait_times(starter).at(0));
  referee.report("memory_over_starter", get_added_memory(exercise) / get_added_memory(starter),
                 fmt::format("Your loader adds {:.0f} MiB, and the starter's {:.0f} MiB.",
                             get_added_memory(exercise), get_added_memory(starter)));
}

void evaluate_observe_trial(const Setup& /*setup*/, Referee& referee) {
  const RunRecord& run = referee.run("exercise");
  report_stalls(run, referee);
  report_stall_period(run, referee);
  referee.report("epoch_s", compute_epoch_seconds(run));
  referee.report("added_mib", get_added_memory(run));
}

}  // namespace clinic::workload
