#include "harness/runtime/setup.hpp"

#include <torch/torch.h>

#include <numeric>
#include <random>

#include "datasets/idx.hpp"
#include "platform/error.hpp"

namespace clinic {

std::pair<torch::Tensor, torch::Tensor> LabelledImages::take(int64_t first, int64_t count,
                                                             torch::Device device) const {
  const torch::Tensor indices = torch::arange(first, first + count) % labels.numel();
  return {images.index_select(0, indices).to(device, torch::kFloat32) / 255,
          labels.index_select(0, indices).to(device)};
}

LabelledImages to_tensors(const ImageSet& set) {
  const auto view = [](const std::vector<uint8_t>& bytes) {
    return torch::from_blob(const_cast<uint8_t*>(bytes.data()), {std::ssize(bytes)}, torch::kUInt8);
  };
  const auto images = view(set.pixels).view({-1, set.side, set.side, kChannels});
  return {images.permute({0, 3, 1, 2}).clone(torch::MemoryFormat::Contiguous),
          view(set.labels).to(torch::kInt64), set.classes()};
}

Setup::Setup(const LabSpec& lab, ProgramOptions options, torch::Device device)
    : lab_(lab),
      options_(std::move(options)),
      knobs_(lab.resolve_knobs(options_.run_options.knobs)),
      device_(device) {
  if (options_.staged_data.empty()) {
    standalone_fixture_ = std::make_unique<LabFixture>(lab, options_.run_options);
    standalone_fixture_->prepare({});
    options_.mirror_url = standalone_fixture_->mirror_url();
  }
}

int64_t Setup::knob(const std::string& name) const {
  if (!knobs_.contains(name)) throw Error("{}: lab.toml lacks the knob '{}'", lab_.id, name);
  return knobs_.at(name);
}

ImageSet Setup::image_set() const {
  return standalone_fixture_ ? standalone_fixture_->images() : read_image_set(options_.staged_data);
}

void Setup::seed_torch() const { torch::manual_seed(options_.run_options.seed); }

std::vector<int64_t> Setup::shuffled(int64_t count) const {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(options_.run_options.seed));
  return order;
}

std::vector<int64_t> Setup::unannounced_steps(int64_t count, int64_t first, int64_t end) const {
  std::mt19937_64 random(~options_.run_options.seed);
  const int64_t span = end - first;
  count = std::min(count, span);
  std::vector<int64_t> steps;
  steps.reserve(std::max<int64_t>(count, 0));
  for (int64_t part = 0; part < count; ++part) {
    steps.push_back(first + std::uniform_int_distribution(span * part / count,
                                                          span * (part + 1) / count - 1)(random));
  }
  return steps;
}

}  // namespace clinic
