// A device-independent view of a tensor allocator's statistics.
#pragma once

#include <cstddef>

namespace clinic {

struct AllocatorStats {
  size_t allocated_bytes = 0;  ///< Currently in tensors and workspaces.
  size_t peak_allocated_bytes = 0;
  /// Obtained from the GPU driver, whether in use or cached. Always 0 for the CPU.
  size_t peak_reserved_bytes = 0;
};

class AllocatorMonitor {
 public:
  virtual ~AllocatorMonitor() = default;
  virtual AllocatorStats get_stats() const = 0;
  /// Sets each peak to the current value.
  virtual void reset_peaks() const = 0;
};

/// Replaces libtorch's CPU allocator with one that keeps statistics. Existing tensors are not
/// counted, so call this before any of the exercise's code. Further calls have no effect.
void install_counting_allocator();

/// Calls install_counting_allocator() and returns the monitor of that allocator.
const AllocatorMonitor& get_cpu_allocator_monitor();

}  // namespace clinic
