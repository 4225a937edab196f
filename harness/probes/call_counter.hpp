// A probe that counts the operator calls in each step that match a filter.
#pragma once

#include "harness/probes/operator_hook.hpp"
#include "harness/probes/probe.hpp"

namespace clinic {

class CallCounter : public Probe {
 public:
  using Filter = std::function<bool(const at::RecordFunction&)>;

  CallCounter(const char* series, Filter filter, OperatorHook::Observer after_call = {})
      : series_name_(series),
        hook_(
            [this, should_count = std::move(filter)](const at::RecordFunction& call) {
              if (should_count(call)) ++call_count_;
            },
            std::move(after_call)) {}

  void resume() override { hook_.enabled = true; }
  void pause() override { hook_.enabled = false; }
  void after_step(Series& series) override {
    series[series_name_].push_back(static_cast<double>(call_count_.exchange(0)));
  }

 private:
  const char* series_name_;
  std::atomic<int64_t> call_count_ = 0;
  OperatorHook hook_;
};

}  // namespace clinic
