#include "harness/runtime/evidence_writer.hpp"

#include "harness/runtime/cuda_backend.hpp"

namespace clinic {

void EvidenceWriter::append(const std::string& name, const Tensors& tensors) {
  if (!device_.is_cuda()) {
    evidence_.append(name, tensors);
    return;
  }
  const torch::Tensor copy = cuda::get_backend().allocate_untracked_floats(count_elements(tensors));
  const Tensors parts = split_like(copy, tensors);
  for (size_t i = 0; i < tensors.size(); ++i) parts[i].copy_(tensors[i].detach());
  pending_writes_.emplace_back(name, copy);
}

void EvidenceWriter::flush() {
  for (const auto& [name, copy] : std::exchange(pending_writes_, {}))
    evidence_.append(name, {copy});
}

}  // namespace clinic
