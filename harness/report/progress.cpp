#include "harness/report/progress.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/report/text.hpp"

namespace clinic {
namespace {

constexpr Seconds kLogInterval{10};
constexpr Seconds kMinDisplayedDuration{2};

}  // namespace

ProgressIndicator::ProgressIndicator()
    : refresh_thread_([this](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (!stop_condition_.wait_for(lock, stop, Seconds(1),
                                         [&] { return stop.stop_requested(); })) {
          if (!activity_.empty()) redraw();
        }
      }) {}

void ProgressIndicator::show(const std::string& activity) {
  const std::scoped_lock lock(mutex_);
  if (activity == activity_) return;
  activity_ = activity;
  activity_start_ = Clock::now();
  redraw();
}

void ProgressIndicator::redraw() {
  const Seconds elapsed = Clock::now() - activity_start_;
  const std::string suffix =
      elapsed < kMinDisplayedDuration ? "" : fmt::format(", {:.0f} s", elapsed.count());
  if (is_terminal(stderr)) {
    fmt::print(stderr, "{}{:.70}{}", kEraseLine, activity_, suffix);
  } else if (Clock::now() - last_log_time_ > kLogInterval) {
    fmt::print(stderr, "{}{}\n", activity_, suffix);
    last_log_time_ = Clock::now();
  }
}

void ProgressIndicator::clear() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(activity_, {}).empty() && is_terminal(stderr)) std::fputs(kEraseLine, stderr);
  last_log_time_ = Clock::now();
}

}  // namespace clinic
