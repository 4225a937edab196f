#include "harness/judge/monitor.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr size_t kOutputLimitMebibytes = 16;
/// An upper bound on resident memory at the first mark, even with CUDA's libraries.
constexpr Mebibytes kMaxStartupMemory = 1024;
/// Run-queue delay does not count towards the time limit, until wall time reaches this multiple of
/// it.
constexpr double kWallTimeoutMultiplier = 4;

}  // namespace

Monitor::Monitor(const Command& command, const RunLimits& limits, std::vector<std::string> marks)
    : limits_(limits), log_(std::move(marks)), process_(std::make_unique<Process>(command)) {}

bool Monitor::poll(Milliseconds timeout) {
  if (!process_) return false;
  try {
    exit_ = process_->poll(timeout);
    while (const auto line = process_->receive_line()) {
      std::visit([this](const auto& message) { receive(message); }, decode(*line));
    }
    if (exit_) {
      stop(format_exit_failure(*exit_));
    } else {
      enforce_resource_limits();
      enforce_timeouts();
    }
  } catch (const Error& error) {
    stop(error.what());
  }
  return process_ != nullptr;
}

void Monitor::stop(const std::string& failure) {
  if (!process_) return;
  record_.failure = failure;
  record_.phases = log_.phases();
  output_ = process_->output();
  process_.reset();
}

std::string Monitor::format_exit_failure(const ProcessExit& exit) const {
  if (exit.succeeded()) return "";
  if (exit.signal == SIGXFSZ)
    return fmt::format("it exceeded the file size limit of {} MiB", limits_.file);
  if (exit.signal == SIGSYS) {
    return "it tried to start another process. An exercise's work is measured in its own process, "
           "so use threads";
  }
  return "it " + exit.describe();
}

std::optional<MemoryUsage> Monitor::read_memory_usage_with_peak() {
  std::optional<MemoryUsage> usage = get_memory_usage(process_->id());
  if (!usage) return usage;
  observed_peak_ = std::max(observed_peak_, usage->resident);
  if (usage->peak == 0) usage->peak = observed_peak_;
  return usage;
}

void Monitor::receive(const PhaseMark& mark) {
  const Seconds now = Clock::now().time_since_epoch();
  const Seconds start_time = get_thread_cpu_time();
  const pid_t id = process_->id();
  observed_peak_ = std::max(observed_peak_, mark.peak_memory);
  const auto usage = read_memory_usage_with_peak();
  if (!usage) return;  // It exited after the mark. poll() reports the status.
  const CpuTimes cpu = cpu_times(id);
  if (!startup_usage_)
    startup_usage_ = {usage->resident, cpu.all_threads, has_loaded_library(id, "libtorch_cuda")};
  const Seconds judge_cpu = cpu_times(::getpid()).all_threads;
  // gVisor counts CPU time in ticks of 10 ms, which can exceed the time that has passed.
  const Seconds snapshot_time =
      std::min<Seconds>(get_thread_cpu_time() - start_time, Clock::now().time_since_epoch() - now);
  log_.add(mark, {now, *usage, cpu, judge_cpu, snapshot_time});
  // At other marks the check runs after the acknowledgement, so that it adds no time to the phase.
  if (mark.phase == kEndMark) enforce_resource_limits();
  is_paused_ = should_pause_;
  if (!is_paused_) process_->send("\n");
}

void Monitor::set_pause_at_next_mark(bool should_pause) {
  should_pause_ = should_pause;
  if (std::exchange(is_paused_, false) && process_) process_->send("\n");
}

Mebibytes Monitor::get_memory_limit() const {
  return (startup_usage_ ? startup_usage_->resident : kMaxStartupMemory) + limits_.memory;
}

void Monitor::enforce_resource_limits() {
  if (process_->bytes_received() > kOutputLimitMebibytes * 1024 * 1024) {
    throw Error("it exceeded the output limit of {} MiB", kOutputLimitMebibytes);
  }
  if (get_written_mebibytes(process_->id()) > limits_.written) {
    throw Error("it exceeded the total write limit of {} MiB", limits_.written);
  }
  const MemoryUsage usage = read_memory_usage_with_peak().value_or(MemoryUsage{});
  if (usage.threads > limits_.threads)
    throw Error("it exceeded the limit of {} threads", limits_.threads);
  if (usage.peak > get_memory_limit()) {
    throw Error("it exceeded the memory limit of {} MiB above a bare process", limits_.memory);
  }
}

void Monitor::enforce_timeouts() {
  constexpr Seconds kMaxPollDuration{1};
  constexpr Milliseconds kBusyCpu{20};
  const auto now = Clock::now();
  monitored_time_ += std::min<Seconds>(now - std::exchange(last_poll_time_, now), kMaxPollDuration);
  const CpuTimes cpu = cpu_times(process_->id());
  const Seconds other_threads_cpu = cpu.all_threads - cpu.main_thread;
  const Seconds queue_delay = std::max(cpu.main_queued - other_threads_cpu, Seconds(0));
  if (monitored_time_ - queue_delay > limits_.time ||
      monitored_time_ > kWallTimeoutMultiplier * limits_.time) {
    abort_run(fmt::format("it exceeded the time limit of {} s", limits_.time.count()));
  }
  // Waiting for a disk or a file server does not count as idle.
  if (cpu.all_threads > cpu_when_last_busy_ + kBusyCpu ||
      get_memory_usage(process_->id()).value_or(MemoryUsage{}).waits_for_disk) {
    cpu_when_last_busy_ = cpu.all_threads;
    last_busy_ = monitored_time_;
  }
  if (monitored_time_ - last_busy_ > limits_.idle) {
    abort_run(fmt::format("it reached the idle timeout: the process used no CPU for {} s",
                          limits_.idle.count()));
  }
}

/// SIGQUIT makes a lab program print its main thread's backtrace.
void Monitor::abort_run(const std::string& reason) {
  const auto deadline = Clock::now() + Seconds(1);
  ::syscall(SYS_tgkill, process_->id(), process_->id(), SIGQUIT);
  while (Clock::now() < deadline && !process_->poll(Milliseconds(20))) {
  }
  throw Error("{}", reason);
}

void Monitor::require_complete_run() {
  try {
    if (record_.failure.empty()) log_.require_complete(record_.series);
  } catch (const Error& error) {
    record_.failure = error.what();
  }
}

}  // namespace clinic
