// Reports the current activity of a long operation on standard error.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "platform/units.hpp"

namespace clinic {

/// On a terminal, rewrites one line and erases it on destruction. Otherwise, prints at most one
/// line every 10 s. Appends the elapsed time once an activity has run for 2 s.
class ProgressIndicator {
 public:
  ProgressIndicator();
  ProgressIndicator(const ProgressIndicator&) = delete;
  ProgressIndicator& operator=(const ProgressIndicator&) = delete;
  ~ProgressIndicator() { clear(); }

  void show(const std::string& activity);
  void clear();

 private:
  void redraw();

  std::mutex mutex_;
  std::string activity_;
  Clock::time_point activity_start_;
  Clock::time_point last_log_time_ = Clock::now();
  std::condition_variable_any stop_condition_;
  std::jthread refresh_thread_;
};

}  // namespace clinic
