#include "harness/judge/phase_log.hpp"

#include <algorithm>
#include <numeric>

#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxPhases = 10'000;
constexpr Milliseconds kClockRounding{1};
/// Blocked threads use less CPU time than this in a phase.
constexpr Milliseconds kIdleCpu{1};

constexpr const char* kClockMismatchMessage =
    "its clock disagreed with the judge's. Times are measured from outside, so changing the "
    "program's clock gains nothing";

}  // namespace

std::vector<std::string> list_expected_marks(const LabSpec& lab) {
  if (lab.phases.empty()) return {};
  std::vector<std::string> marks = {kInitPhase};
  if (!lab.allowed_variables.empty()) marks.insert(marks.end(), {kRestartPhase, kInitPhase});
  marks.insert(marks.end(), {kDeviceStartPhase, kSetUpPhase});
  marks.insert(marks.end(), lab.phases.begin(), lab.phases.end());
  marks.insert(marks.end(), {kWrapUpPhase, kEndMark});
  return marks;
}

void PhaseLog::add(const PhaseMark& mark, const ProcessSnapshot& now) {
  require_expected(mark.phase);
  if (last_) {
    // Both processes read the same clock, and the program was blocked at its previous mark. Its
    // timestamp therefore lies between the judge's two, under any load.
    if (mark.clock < last_->clock - kClockRounding || mark.clock > now.clock + kClockRounding) {
      throw Error("{}", kClockMismatchMessage);
    }
    end_phase(*last_, now);
  }
  ended_ = mark.phase == kEndMark;
  if (!ended_)
    phases_.push_back({.name = mark.phase, .resident_before = now.memory_usage.resident});
  last_ = now;
}

void PhaseLog::require_expected(const std::string& phase) {
  bool expected = !ended_ && phases_.size() < kMaxPhases && (last_ || phase == kInitPhase);
  if (!expected_.empty()) {
    while (next_expected_ < expected_.size() && expected_[next_expected_] != phase)
      ++next_expected_;
    expected &= next_expected_++ < expected_.size();
  }
  if (!expected) {
    throw Error(
        "it marked the phase '{:.40}' out of order. Only the lab marks phases, as 'phases' in its "
        "lab.toml lists them",
        phase);
  }
}

void PhaseLog::end_phase(const ProcessSnapshot& phase_start, const ProcessSnapshot& now) {
  const Seconds elapsed = now.clock - phase_start.clock - phase_start.snapshot_time;
  const Seconds other_threads = (now.cpu.all_threads - phase_start.cpu.all_threads) -
                                (now.cpu.main_thread - phase_start.cpu.main_thread);
  // Run-queue delay caused by the program's other threads or its mirror is part of its cost, and is
  // at most their CPU time. The rest was lost to other processes.
  const Seconds queued = now.cpu.main_queued - phase_start.cpu.main_queued;
  const Seconds lost =
      queued - std::max(other_threads, Seconds(0)) - (now.judge_cpu - phase_start.judge_cpu);

  PhaseRecord& phase = phases_.back();
  phase.cpu_seconds = (now.cpu.all_threads - phase_start.cpu.all_threads).count();
  phase.queued_seconds = queued.count();
  phase.lost_seconds = std::clamp(lost, Seconds(0), elapsed).count();
  phase.seconds = elapsed.count() - phase.lost_seconds;
  phase.resident_after = now.memory_usage.resident;
  phase.peak_after = now.memory_usage.peak;
  phase.paged_in = now.memory_usage.mapped - phase_start.memory_usage.mapped;
  const bool is_init = phase.name == kInitPhase;
  phase.by_exercise = is_init || (exercise_has_threads_ && other_threads > kIdleCpu);
  if (is_init) exercise_has_threads_ = now.memory_usage.threads > 1;
}

void PhaseLog::require_complete(const Series& series) const {
  if (!ended_ || !series.contains(kStepSeries)) throw Error("it exited before its last step");
  Seconds measured_time{0};
  for (const PhaseRecord& phase : phases_)
    measured_time += Seconds(phase.seconds + phase.lost_seconds);
  const auto& steps = series.at(kStepSeries);
  // The tolerance is for GPU steps, which are timed by the GPU's clock.
  if (Milliseconds(std::reduce(steps.begin(), steps.end())) > 1.05 * measured_time) {
    throw Error("{}", kClockMismatchMessage);
  }
}

void charge_early_work(RunRecord& run, const StartupUsage& subject_usage,
                       const StartupUsage& starter_usage) {
  constexpr Mebibytes kMemoryTolerance = 8;
  constexpr Milliseconds kTimeTolerance{100};
  // An exercise may link CUDA, whose libraries take more than either tolerance to load.
  if (run.phases.empty() || subject_usage.has_cuda != starter_usage.has_cuda) return;
  PhaseRecord& init = run.phases.front();
  init.resident_before =
      std::min(subject_usage.resident, starter_usage.resident + kMemoryTolerance);
  init.seconds +=
      std::max<Seconds>(subject_usage.cpu - 2 * starter_usage.cpu - kTimeTolerance, Seconds(0))
          .count();
}

}  // namespace clinic
