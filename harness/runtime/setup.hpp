// The inputs of a lab program: seed, device, knobs and data.
#pragma once

#include <torch/types.h>

#include <memory>
#include <string>
#include <vector>

#include "datasets/image_set.hpp"
#include "harness/contract/lab_fixture.hpp"
#include "harness/contract/program_options.hpp"

namespace clinic {

struct LabelledImages {
  torch::Tensor images;  ///< uint8 [N, 3, side, side], on the CPU
  torch::Tensor labels;  ///< int64 [N]
  int64_t classes = 0;

  /// Returns `count` images as floats in [0, 1], and their labels, on `device`. It starts at index
  /// `first` and wraps around after the last image.
  std::pair<torch::Tensor, torch::Tensor> take(int64_t first, int64_t count,
                                               torch::Device device) const;
};

LabelledImages to_tensors(const ImageSet& set);

class Setup {
 public:
  /// `lab` must be the spec for `device`, and must outlive this object.
  Setup(const LabSpec& lab, ProgramOptions options, torch::Device device);

  const LabSpec& lab() const { return lab_; }
  const ProgramOptions& options() const { return options_; }
  torch::Device device() const { return device_; }
  int64_t knob(const std::string& name) const;
  const std::string& mirror_url() const { return options_.mirror_url; }

  /// Reads the images on every call, so that they stay in memory only if the lab keeps them.
  ImageSet image_set() const;
  LabelledImages data() const { return to_tensors(image_set()); }

  /// Seeds libtorch. Call it before constructing a model, so that every process gets the same
  /// weights.
  void seed_torch() const;
  /// Returns a permutation of [0, count) that depends only on the seed.
  std::vector<int64_t> shuffled(int64_t count) const;
  /// Returns up to `count` distinct step indices, one from each equal subrange of [first, end). The
  /// referee derives the same indices from the seed, and the exercise is not given them.
  std::vector<int64_t> unannounced_steps(int64_t count, int64_t first, int64_t end) const;

 private:
  const LabSpec& lab_;
  ProgramOptions options_;
  Knobs knobs_;
  torch::Device device_;
  std::unique_ptr<LabFixture> standalone_fixture_;  ///< Null if the judge staged the data.
};

}  // namespace clinic
