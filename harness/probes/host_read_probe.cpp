// Counts the operator calls that bring a tensor's values to the host.
#include <mutex>
#include <set>
#include <unordered_map>

#include "harness/probes/call_counter.hpp"

namespace clinic {
namespace {

void visit_tensors(const auto& values, const auto& visit) {
  for (const c10::IValue& value : values) {
    if (value.isTensor()) visit(value.toTensor());
    if (value.isList()) visit_tensors(value.toListRef(), visit);
  }
}

bool has_device_argument(const at::RecordFunction& call, torch::Device device) {
  return std::ranges::any_of(call.inputs(), [&](const c10::IValue& input) {
    return input.isDevice() && input.toDevice() == device;
  });
}

/// On a CPU, tracks the tensors that would be on the GPU in a run there: those that need a
/// gradient, those that were made on or moved to the lab's device "cpu:0", and all results that are
/// computed from such tensors.
class DeviceTensors {
 public:
  bool contains(const torch::Tensor& tensor) const {
    if (!tensor.defined()) return false;
    if (tensor.is_cuda() || tensor.requires_grad()) return true;
    const std::scoped_lock lock(mutex_);
    return tensor.has_storage() && storages_.contains(tensor.storage().unsafeGetStorageImpl());
  }

  void begin_call(const at::RecordFunction& call) const {
    is_device_call = has_device_argument(call, {torch::kCPU, 0});
    visit_tensors(call.inputs(),
                  [&](const torch::Tensor& input) { is_device_call |= contains(input); });
  }

  void end_call(const at::RecordFunction& call) {
    if (!is_device_call) return;
    const std::scoped_lock lock(mutex_);
    visit_tensors(call.outputs(), [&](const torch::Tensor& output) {
      if (!output.defined() || !output.is_cpu() || !output.has_storage()) return;
      storages_.try_emplace(output.storage().unsafeGetStorageImpl(),
                            output.storage().getWeakStorageImpl());
    });
    if (storages_.size() < cleanup_size_) return;
    std::erase_if(storages_, [](const auto& entry) { return entry.second.expired(); });
    cleanup_size_ = 2 * storages_.size() + kMinCleanupSize;
  }

 private:
  static constexpr size_t kMinCleanupSize = 64;
  static inline thread_local bool is_device_call = false;

  mutable std::mutex mutex_;
  /// A weak reference keeps no data alive, and keeps its address from being reused.
  std::unordered_map<const c10::StorageImpl*, c10::weak_intrusive_ptr<c10::StorageImpl>> storages_;
  size_t cleanup_size_ = kMinCleanupSize;
};

/// Matches `losses.cpu()` and printing. A 0-dimensional tensor counts regardless of its origin.
bool copies_to_host(const at::RecordFunction& call, const DeviceTensors& device_tensors) {
  if (!has_device_argument(call, torch::kCPU)) return false;
  const torch::Tensor& tensor = call.inputs().front().toTensor();
  return tensor.dim() == 0 || device_tensors.contains(tensor);
}

/// Matches `losses.index({losses > 0})`, for which the host needs the number of selected elements.
bool selects_by_mask(const at::RecordFunction& call, const DeviceTensors& device_tensors) {
  bool has_mask = false;
  visit_tensors(call.inputs().slice(1), [&](const torch::Tensor& index) {
    has_mask |= device_tensors.contains(index) && index.scalar_type() == torch::kBool;
  });
  return has_mask;
}

bool reads_values(const at::RecordFunction& call, const DeviceTensors& device_tensors) {
  // These return a C++ value, or a tensor whose shape depends on the input's values.
  static const std::set<std::string_view> synchronizing_operators = {
      "aten::item",          "aten::_local_scalar_dense",
      "aten::is_nonzero",    "aten::equal",
      "aten::allclose",      "aten::nonzero",
      "aten::nonzero_numpy", "aten::argwhere",
      "aten::masked_select", "aten::bincount",
      "aten::_unique",       "aten::_unique2",
      "aten::unique_dim",    "aten::unique_consecutive"};
  const std::string_view name = call.name();
  if (name == "aten::to") return copies_to_host(call, device_tensors);
  if (name == "aten::index") return selects_by_mask(call, device_tensors);
  return synchronizing_operators.contains(name) ||
         (name == "aten::where" && call.inputs().size() == 1);
}

}  // namespace

std::unique_ptr<Probe> make_host_read_probe() {
  const auto device_tensors = std::make_shared<DeviceTensors>();
  return std::make_unique<CallCounter>(
      "host_reads",
      [device_tensors](const at::RecordFunction& call) {
        device_tensors->begin_call(call);
        return reads_values(call, *device_tensors);
      },
      [device_tensors](const at::RecordFunction& call) { device_tensors->end_call(call); });
}

}  // namespace clinic
