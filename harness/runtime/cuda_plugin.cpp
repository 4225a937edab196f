// The one file that uses CUDA's headers: see cuda_backend.hpp.
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/ops/from_blob.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <nvtx3/nvToolsExt.h>

#include "harness/runtime/cuda_backend.hpp"

namespace clinic::cuda {
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

constexpr c10::DeviceIndex kDeviceIndex = 0;

class CudaBackend : public Backend {
 public:
  AllocatorStats get_allocator_stats() const override {
    constexpr auto kAllPools = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    const auto stats = allocator::getDeviceStats(kDeviceIndex);
    return {static_cast<size_t>(stats.allocated_bytes[kAllPools].current),
            static_cast<size_t>(stats.allocated_bytes[kAllPools].peak),
            static_cast<size_t>(stats.reserved_bytes[kAllPools].peak)};
  }

  void reset_memory_peaks() const override { allocator::resetPeakStats(kDeviceIndex); }

  at::Tensor allocate_untracked_floats(int64_t count) const override {
    void* data = nullptr;
    // from_blob queries the driver for the pointer's device, and an empty allocation has no
    // pointer.
    C10_CUDA_CHECK(cudaMalloc(&data, std::max<int64_t>(count, 1) * sizeof(float)));
    return at::from_blob(
        data, {count}, [](void* owned) { cudaFree(owned); },
        at::TensorOptions(at::kFloat).device(at::kCUDA, kDeviceIndex));
  }

  bool supports_bfloat16() const override {
    constexpr int kAmpere = 8;
    int compute_capability_major = 0;
    C10_CUDA_CHECK(cudaDeviceGetAttribute(&compute_capability_major,
                                          cudaDevAttrComputeCapabilityMajor, kDeviceIndex));
    return compute_capability_major >= kAmpere;
  }

  std::function<void()> capture_graph(const std::function<void()>& work) const override {
    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    graph->capture_begin();
    work();
    graph->capture_end();
    return [graph] { graph->replay(); };
  }

  std::shared_ptr<void> begin_profiler_range(const std::string& name) const override {
    return {nullptr, [id = nvtxRangeStartA(name.c_str())](void* /*unused*/) { nvtxRangeEnd(id); }};
  }
};

}  // namespace

extern "C" const Backend* clinic_cuda_backend() {
  static const CudaBackend instance;
  return &instance;
}

}  // namespace clinic::cuda
