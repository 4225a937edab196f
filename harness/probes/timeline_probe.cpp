// Writes a run's steps, operator calls and series in the trace format that Perfetto opens.
#include <nlohmann/json.hpp>

#include <fstream>
#include <mutex>
#include <thread>

#include "harness/probes/operator_hook.hpp"
#include "harness/probes/probe.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

using nlohmann::json;

/// Limits the trace to about 70 MB, which a browser can open. Steps and series are not limited.
constexpr int64_t kMaxCalls = 1'000'000;
constexpr int kProcessId = 1;

thread_local std::optional<Clock::time_point> call_start_time;

class TimelineProbe : public Probe {
 public:
  explicit TimelineProbe(std::filesystem::path trace_path)
      : path_(std::move(trace_path)),
        file_(path_),
        hook_([](const at::RecordFunction&) { call_start_time = Clock::now(); },
              [this](const at::RecordFunction& call) { end_call(call.name()); }) {
    throw_if_write_failed();
    file_ << R"({"displayTimeUnit":"ms","traceEvents":[)" << '\n'
          << json{{"ph", "M"},
                  {"name", "process_name"},
                  {"pid", kProcessId},
                  {"args", {{"name", "lab"}}}};
  }

  void before_steps() override { hook_.enabled = true; }
  void resume() override { interval_start_time_ = Clock::now(); }

  void pause() override {
    if (!interval_start_time_) return;
    const Clock::time_point start_time = *interval_start_time_;
    interval_start_time_.reset();
    step_time_ += Clock::now() - start_time;
    add_slice(fmt::format("step {}", step_count_), start_time);
  }

  void after_step(Series& series) override {
    ++step_count_;
    add_counter(kStepSeries, std::exchange(step_time_, {}).count());
    for (const auto& [name, values] : series) {
      if (values.size() == step_count_) add_counter(name, values.back());
    }
  }

  void after_steps(Series& /*series*/) override {
    hook_.enabled = false;
    const std::scoped_lock lock(mutex_);
    file_ << "\n]}\n";
    file_.close();
    throw_if_write_failed();
  }

 private:
  bool is_main_thread() const { return std::this_thread::get_id() == main_thread_; }

  /// Truncates to whole nanoseconds, so that rounding cannot make a call extend beyond its step.
  double to_trace_microseconds(Clock::time_point time) const {
    return static_cast<double>((time - trace_start_time_) / std::chrono::nanoseconds(1)) / 1000;
  }

  void end_call(const char* name) {
    const auto start_time = std::exchange(call_start_time, std::nullopt);
    // Between steps, the main thread's calls are the harness's.
    if (!start_time || (is_main_thread() && !interval_start_time_)) return;
    const int64_t count = ++call_count_;
    if (count < kMaxCalls) add_slice(name, *start_time);
    if (count == kMaxCalls) add_slice("later operator calls are omitted", *start_time);
  }

  void add_slice(const std::string& name, Clock::time_point start_time) {
    const double duration = to_trace_microseconds(trace_start_time_ + (Clock::now() - start_time));
    write_event({{"ph", "X"},
                 {"name", name},
                 {"ts", to_trace_microseconds(start_time)},
                 {"dur", duration}});
  }

  void add_counter(const std::string& name, double value) {
    write_event({{"ph", "C"},
                 {"name", name},
                 {"ts", to_trace_microseconds(Clock::now())},
                 {"args", {{"value", value}}}});
  }

  void write_event(json event) {
    const std::scoped_lock lock(mutex_);
    if (!file_.is_open()) return;
    const auto [thread, is_new] = threads_.emplace(std::this_thread::get_id(), threads_.size() + 1);
    const json thread_ids = {{"pid", kProcessId}, {"tid", thread->second}};
    if (is_new) {
      json metadata = {{"ph", "M"},
                       {"name", "thread_name"},
                       {"args", {{"name", is_main_thread() ? "training" : "worker"}}}};
      metadata.update(thread_ids);
      file_ << ",\n" << metadata;
    }
    event.update(thread_ids);
    file_ << ",\n" << event;
  }

  void throw_if_write_failed() const {
    if (!file_) throw Error("cannot write {}: {}", path_.string(), get_errno_message());
  }

  std::filesystem::path path_;
  Clock::time_point trace_start_time_ = Clock::now();
  std::thread::id main_thread_ = std::this_thread::get_id();
  std::optional<Clock::time_point> interval_start_time_;
  Milliseconds step_time_{0};
  size_t step_count_ = 0;
  std::atomic<int64_t> call_count_ = 0;

  std::mutex mutex_;
  std::ofstream file_;
  std::map<std::thread::id, size_t> threads_;
  OperatorHook hook_;
};

}  // namespace

std::unique_ptr<Probe> make_timeline_probe(const std::filesystem::path& trace_path) {
  return std::make_unique<TimelineProbe>(trace_path);
}

}  // namespace clinic
