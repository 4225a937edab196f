// Saves a run's evidence without synchronizing with the GPU.
#pragma once

#include "harness/runtime/evidence.hpp"

namespace clinic {

class EvidenceWriter {
 public:
  EvidenceWriter(std::filesystem::path directory, torch::Device device)
      : evidence_(std::move(directory)), device_(device) {}

  /// On a CPU this writes immediately. On a GPU it enqueues a copy to memory that no probe counts.
  void append(const std::string& name, const Tensors& tensors);
  /// Writes the pending GPU copies to their files.
  void flush();

 private:
  Evidence evidence_;
  torch::Device device_;
  std::vector<std::pair<std::string, torch::Tensor>> pending_writes_;
};

}  // namespace clinic
