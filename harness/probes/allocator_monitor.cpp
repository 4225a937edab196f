#include "harness/probes/allocator_monitor.hpp"

#include <c10/core/CPUAllocator.h>
#include <malloc.h>

#include <atomic>

namespace clinic {
namespace {

/// Allocates as libtorch's default CPU allocator does, and tracks the live and peak bytes.
class CountingAllocator : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data = nullptr;
    if (::posix_memalign(&data, c10::gAlignment, bytes) != 0) throw std::bad_alloc();
    const size_t total = live_bytes += ::malloc_usable_size(data);
    for (size_t peak = peak_bytes;
         peak < total && !peak_bytes.compare_exchange_weak(peak, total);) {
    }
    return {data, data, deallocate, c10::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override { return deallocate; }
  void copy_data(void* destination, const void* source, size_t bytes) const override {
    default_copy_data(destination, source, bytes);
  }

  static inline std::atomic<size_t> live_bytes = 0;
  static inline std::atomic<size_t> peak_bytes = 0;

 private:
  static void deallocate(void* data) {
    live_bytes -= ::malloc_usable_size(data);
    ::free(data);
  }
};

class CpuAllocatorMonitor : public AllocatorMonitor {
 public:
  AllocatorStats get_stats() const override {
    return {.allocated_bytes = CountingAllocator::live_bytes,
            .peak_allocated_bytes = CountingAllocator::peak_bytes};
  }

  void reset_peaks() const override {
    CountingAllocator::peak_bytes = CountingAllocator::live_bytes.load();
  }
};

}  // namespace

void install_counting_allocator() {
  // Never uninstalled or freed, because tensors and cached kernels outlive every probe.
  static auto* const allocator = new CountingAllocator;
  c10::SetCPUAllocator(allocator, UINT8_MAX);
}

const AllocatorMonitor& get_cpu_allocator_monitor() {
  install_counting_allocator();
  static const CpuAllocatorMonitor monitor;
  return monitor;
}

}  // namespace clinic
