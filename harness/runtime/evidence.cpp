#include "harness/runtime/evidence.hpp"

#include <torch/torch.h>

#include <algorithm>
#include <fstream>

#include "platform/files.hpp"

namespace clinic {
namespace {

constexpr uintmax_t kMaxEvidenceBytes = uintmax_t{256} * 1024 * 1024;

/// Does not copy a tensor that is already contiguous float32 on the CPU.
torch::Tensor to_contiguous_cpu_floats(const torch::Tensor& tensor) {
  const torch::NoGradGuard no_grad;
  return tensor.to(torch::kCPU, torch::kFloat32).resolve_neg().contiguous();
}

}  // namespace

// This runs between the steps of timed phases, where cat() would need three calls for each tensor.
torch::Tensor flatten(const Tensors& tensors) {
  torch::Tensor flattened = torch::empty({count_elements(tensors)}, torch::kFloat32);
  auto* destination = flattened.data_ptr<float>();
  for (const auto& tensor : tensors)
    destination = std::copy_n(to_contiguous_cpu_floats(tensor).const_data_ptr<float>(),
                              tensor.numel(), destination);
  return flattened;
}

int64_t count_elements(const Tensors& tensors) {
  int64_t count = 0;
  for (const auto& tensor : tensors) count += tensor.numel();
  return count;
}

Tensors split_like(const torch::Tensor& vector, const Tensors& tensors) {
  Tensors parts;
  int64_t offset = 0;
  for (const auto& tensor : tensors) {
    parts.push_back(vector.narrow(0, offset, tensor.numel()).view(tensor.sizes()));
    offset += tensor.numel();
  }
  return parts;
}

void Evidence::append(const std::string& name, const Tensors& tensors) const {
  const torch::Tensor values =
      tensors.size() == 1 ? to_contiguous_cpu_floats(tensors[0]) : flatten(tensors);
  append_file(directory_ / name,
              {static_cast<const char*>(values.const_data_ptr()), values.nbytes()});
}

torch::Tensor Evidence::load(const std::string& name) const {
  const fs::path file = directory_ / name;
  // A symbolic link could point to another run's evidence, so it counts as empty.
  const uintmax_t bytes = fs::is_regular_file(fs::symlink_status(file)) ? fs::file_size(file) : 0;
  if (bytes > kMaxEvidenceBytes)
    throw BadEvidence("the evidence '{}' has {} bytes, which exceeds the 256 MiB limit", name,
                      bytes);
  torch::Tensor values = torch::empty({static_cast<int64_t>(bytes / sizeof(float))});
  if (bytes == 0) return values;
  std::ifstream stream(file, std::ios::binary);
  stream.read(static_cast<char*>(values.data_ptr()), static_cast<std::streamsize>(values.nbytes()));
  if (!stream) throw BadEvidence("cannot read the evidence '{}'", name);
  return values;
}

std::vector<std::string> Evidence::list_names() const {
  std::vector<std::string> names;
  for (const fs::path& file : list_directory(directory_)) names.push_back(file.filename());
  return names;
}

torch::Tensor Evidence::load_exactly(const std::string& name, int64_t count) const {
  torch::Tensor values = load(name);
  if (values.numel() != count) {
    throw BadEvidence(
        "the run saved {} values as '{}', and the starter saves {}: has a shape changed?",
        values.numel(), name, count);
  }
  return values;
}

torch::Tensor Evidence::load_like(const std::string& name, const torch::Tensor& like) const {
  return load_exactly(name, like.numel());
}

void Evidence::load_into(const std::string& name, const Tensors& tensors) const {
  const Tensors parts = split_like(load_exactly(name, count_elements(tensors)), tensors);
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i].detach().copy_(parts[i]);
}

}  // namespace clinic
