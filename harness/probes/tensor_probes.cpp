#include "harness/probes/tensor_probes.hpp"

#include <atomic>

#include "harness/probes/operator_hook.hpp"

namespace clinic {
namespace {

Mebibytes to_mebibytes(size_t bytes) { return static_cast<double>(bytes) / kBytesPerMebibyte; }

/// The tensor memory that the exercise's hooks and static initializers allocated on the device.
Mebibytes early_tensor_memory = 0;

class TensorProbe : public Probe {
 public:
  explicit TensorProbe(const AllocatorMonitor& allocator) : allocator_(allocator) {}

  void before_steps() override {
    allocator_.reset_peaks();
    baseline_ = to_mebibytes(allocator_.get_stats().allocated_bytes) - early_tensor_memory;
  }

  void after_step(Series& series) override {
    const AllocatorStats stats = allocator_.get_stats();
    series["tensor_mib"].push_back(to_mebibytes(stats.peak_allocated_bytes) - baseline_);
    series["held_mib"].push_back(to_mebibytes(stats.allocated_bytes) - baseline_);
    if (stats.peak_reserved_bytes > 0)
      series["reserved_mib"].push_back(to_mebibytes(stats.peak_reserved_bytes));
    allocator_.reset_peaks();
  }

 private:
  const AllocatorMonitor& allocator_;
  Mebibytes baseline_ = 0;
};

/// An operator's workspace is its peak allocation minus what is still allocated when it returns.
class WorkspaceProbe : public Probe {
 public:
  explicit WorkspaceProbe(const AllocatorMonitor& allocator)
      : allocator_(allocator),
        hook_([this](const at::RecordFunction& /*call*/) { allocator_.reset_peaks(); },
              [this](const at::RecordFunction& call) { measure_workspace(call); }) {}

  void resume() override { hook_.enabled = true; }
  void pause() override { hook_.enabled = false; }
  void after_step(Series& series) override {
    series["workspace_mib"].push_back(to_mebibytes(max_workspace_bytes_.exchange(0)));
  }

 private:
  void measure_workspace(const at::RecordFunction& call) {
    if (!std::string_view(call.name()).starts_with("aten::conv")) return;
    const AllocatorStats stats = allocator_.get_stats();
    max_workspace_bytes_ =
        std::max(max_workspace_bytes_.load(), stats.peak_allocated_bytes - stats.allocated_bytes);
  }

  const AllocatorMonitor& allocator_;
  std::atomic<size_t> max_workspace_bytes_ = 0;
  OperatorHook hook_;
};

}  // namespace

void record_early_tensors(const AllocatorMonitor& allocator) {
  early_tensor_memory = to_mebibytes(allocator.get_stats().allocated_bytes);
}

std::unique_ptr<Probe> make_tensor_probe(const AllocatorMonitor& allocator) {
  return std::make_unique<TensorProbe>(allocator);
}

std::unique_ptr<Probe> make_workspace_probe(const AllocatorMonitor& allocator) {
  return std::make_unique<WorkspaceProbe>(allocator);
}

}  // namespace clinic
