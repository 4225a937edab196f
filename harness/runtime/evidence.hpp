// The tensors that a run saves for the referee. The files are raw float32, so reading them parses
// and executes nothing.
#pragma once

#include <torch/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "harness/probes/tensors.hpp"
#include "platform/error.hpp"

namespace clinic {

/// Thrown for evidence that is missing or has the wrong size. It fails the exercise, and is not an
/// internal error.
class BadEvidence : public Error {
  using Error::Error;
};

/// Returns all elements of `tensors`, in index order, as one float32 vector on the CPU.
torch::Tensor flatten(const Tensors& tensors);

int64_t count_elements(const Tensors& tensors);

/// Returns views of consecutive slices of `vector`, with the shapes of `tensors`.
Tensors split_like(const torch::Tensor& vector, const Tensors& tensors);

class Evidence {
 public:
  explicit Evidence(std::filesystem::path directory) : directory_(std::move(directory)) {}

  const std::filesystem::path& directory() const { return directory_; }

  void append(const std::string& name, const Tensors& tensors) const;

  std::vector<std::string> list_names() const;
  /// Returns all values appended under `name` as one vector, which is empty if there are none.
  torch::Tensor load(const std::string& name) const;
  /// Like load(), but throws BadEvidence unless the element count equals that of `like`.
  torch::Tensor load_like(const std::string& name, const torch::Tensor& like) const;
  /// Copies the values into `tensors`. Throws BadEvidence if the element counts differ.
  void load_into(const std::string& name, const Tensors& tensors) const;

 private:
  torch::Tensor load_exactly(const std::string& name, int64_t count) const;

  std::filesystem::path directory_;
};

}  // namespace clinic
