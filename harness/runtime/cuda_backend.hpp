// The interface to all CUDA-specific code. The rest of the runtime uses libtorch's
// device-independent interfaces, and is identical in every build.
//
// It is a plug-in, so that a run on the CPU is the same in every build too. Linking CUDA's
// libraries would add 200 KiB of thread-local storage to each thread, enough to change a verdict on
// memory.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <string>

#include "harness/probes/allocator_monitor.hpp"

namespace clinic::cuda {

class Backend {
 public:
  virtual ~Backend() = default;

  /// Returns the statistics of libtorch's CUDA caching allocator.
  virtual AllocatorStats get_allocator_stats() const = 0;
  virtual void reset_memory_peaks() const = 0;

  /// Returns a GPU vector of `count` float32 values that bypasses the caching allocator.
  virtual at::Tensor allocate_untracked_floats(int64_t count) const = 0;

  /// Returns whether the GPU supports bfloat16 natively, without emulation.
  virtual bool supports_bfloat16() const = 0;

  /// Captures, without running them, the kernels that `work` launches on the current stream, which
  /// must not be the default stream. Returns a function that replays them.
  virtual std::function<void()> capture_graph(const std::function<void()>& work) const = 0;

  /// Begins an NVTX range that ends when the result is destroyed. Ranges need not nest.
  virtual std::shared_ptr<void> begin_profiler_range(const std::string& name) const = 0;
};

/// Loads the plug-in and libtorch's CUDA libraries. libtorch checks for those libraries only once,
/// so this must precede any other use of libtorch.
void load_plugin() noexcept;

/// Throws if the plug-in could not be loaded.
const Backend& get_backend();

}  // namespace clinic::cuda
