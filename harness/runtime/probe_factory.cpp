#include "harness/runtime/probe_factory.hpp"

#include <fmt/ranges.h>

#include "harness/contract/lab_spec.hpp"
#include "harness/probes/gpu_activity_probe.hpp"
#include "harness/probes/subnormal_probe.hpp"
#include "harness/probes/tensor_probes.hpp"
#include "harness/runtime/cuda_backend.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

class GpuAllocatorMonitor : public AllocatorMonitor {
 public:
  AllocatorStats get_stats() const override {
    const AllocatorStats stats = cuda::get_backend().get_allocator_stats();
    // Device initialization reserves a block, so 0 means that the allocator keeps no statistics.
    if (stats.peak_reserved_bytes == 0)
      throw Error("GPU memory cannot be measured while libtorch's caching allocator is disabled");
    return stats;
  }

  void reset_peaks() const override { cuda::get_backend().reset_memory_peaks(); }
};

}  // namespace

const AllocatorMonitor& get_allocator_monitor(torch::Device device) {
  if (!device.is_cuda()) return get_cpu_allocator_monitor();
  static const GpuAllocatorMonitor monitor;
  return monitor;
}

std::unique_ptr<Probe> make_probe(const std::string& name, torch::Device device,
                                  TensorSource get_watched_tensors) {
  if (name == "rss") return make_rss_probe();
  if (name == "heap") return make_heap_probe();
  if (name == "kernel") return make_kernel_probe();
  if (name == "tensors") return make_tensor_probe(get_allocator_monitor(device));
  if (name == "workspace") return make_workspace_probe(get_allocator_monitor(device));
  if (name == "host_reads") return make_host_read_probe();
  if (name == "gpu_activity") return make_gpu_activity_probe(device);
  if (name == "operators") return make_operator_probe();
  if (name == "subnormals") return make_subnormal_probe(std::move(get_watched_tensors));
  throw Error("unknown probe '{}': expected one of {}", name, fmt::join(kProbeNames, ", "));
}

}  // namespace clinic
