// Observes libtorch's operator calls through RecordFunction, the hook that its profiler uses.
#pragma once

#include <ATen/record_function.h>

#include <atomic>
#include <functional>

namespace clinic {

/// Observes outermost operator calls on all threads, including the backward pass. Nested calls are
/// excluded.
class OperatorHook {
 public:
  using Observer = std::function<void(const at::RecordFunction&)>;

  /// A call's inputs are available only to `before`, and its outputs only to `after`.
  explicit OperatorHook(Observer before, Observer after = {});
  OperatorHook(const OperatorHook&) = delete;
  OperatorHook& operator=(const OperatorHook&) = delete;
  ~OperatorHook();

  std::atomic<bool> enabled = false;

 private:
  static std::unique_ptr<at::ObserverContext> on_call_start(const at::RecordFunction& call);
  static void on_call_end(const at::RecordFunction& call, at::ObserverContext* context);

  Observer before_;
  Observer after_;
};

}  // namespace clinic
