// GPU utilities for exercises. Each has a CPU fallback, so that one exercise runs on both devices.
#pragma once

#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <torch/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace lab {

/// The time at which `device` finishes all work enqueued so far. On a GPU this is a CUDA event on
/// the current stream, and constructing it does not synchronize.
class Timestamp {
 public:
  explicit Timestamp(torch::Device device);

  /// Returns the milliseconds from `earlier` to this timestamp. Blocks until the device has reached
  /// both.
  double ms_since(const Timestamp& earlier) const;

 private:
  std::chrono::steady_clock::time_point host_time_ = std::chrono::steady_clock::now();
  std::shared_ptr<c10::Event> event_;
};

/// A scope guard that sends this thread's GPU work to a separate CUDA stream, which runs
/// concurrently with other streams and does not wait for them. The destructor synchronizes that
/// stream.
class SideStream {
 public:
  explicit SideStream(torch::Device device);
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream();

  /// Call this for a tensor that is created in this scope and used outside it, so that the caching
  /// allocator does not reuse its memory while the outer stream still reads it (record_stream).
  void hand_over(const torch::Tensor& tensor) const;

 private:
  c10::OptionalStreamGuard guard_;
};

/// Returns bfloat16 on a GPU that supports it natively, float16 on an older GPU, and float32 on a
/// CPU.
torch::ScalarType fastest_precision(torch::Device device);

/// A scope guard under which convolutions and matrix products run in `precision`, like Python's
/// torch.autocast. Call backward() outside its scope.
class Autocast {
 public:
  Autocast(torch::Device device, torch::ScalarType precision);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast();

 private:
  torch::DeviceType device_type_;
  bool was_enabled_;
  torch::ScalarType previous_precision_;
};

/// Runs `work` as a CUDA graph, which launches all its kernels at once. The first few calls run
/// `work` directly, and the next captures it. After that its C++ code no longer runs, so every
/// input that changes must be a GPU tensor that you overwrite in place. `work` must never
/// synchronize with the GPU.
class GraphedStep {
 public:
  GraphedStep(torch::Device device, std::function<void()> work)
      : device_(device), work_(std::move(work)) {}

  void operator()();

 private:
  torch::Device device_;
  std::function<void()> work_;
  std::function<void()> replay_;
  std::optional<c10::Stream> stream_;
  int call_count_ = 0;
};

}  // namespace lab
