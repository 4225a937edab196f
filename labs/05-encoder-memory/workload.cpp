// Lab 05: the model, the training loop and the contract trial.
#include "workload.hpp"

#include <malloc.h>

#include "lab.hpp"

namespace lab {
namespace {

namespace nn = torch::nn;

struct LayerShape {
  int64_t width;
  int64_t stride;
};

constexpr std::array<LayerShape, 7> kEncoderLayers = {
    {{16, 1}, {8, 2}, {16, 1}, {8, 1}, {32, 2}, {32, 1}, {64, 2}}};
constexpr int64_t kTokenWidth = 32;

}  // namespace

Head::Head(int64_t classes)
    : projection(
          register_module("projection", nn::Linear(kEncoderLayers.back().width, kTokenWidth))),
      class_token(register_parameter("class_token", 0.02 * torch::randn({1, 1, kTokenWidth}))),
      positions(
          register_parameter("positions", 0.02 * torch::randn({kFrames + 1, 1, kTokenWidth}))),
      transformer(register_module(
          "transformer",
          nn::TransformerEncoderLayer(
              nn::TransformerEncoderLayerOptions(kTokenWidth, 4)
                  .dim_feedforward(2 * kTokenWidth)
                  .dropout(0)
                  // With ReLU, rounding could flip a unit and make two correct runs diverge.
                  .activation(torch::kGELU)))),
      classifier(register_module("classifier", nn::Linear(kTokenWidth, classes))) {}

torch::Tensor Head::forward(const torch::Tensor& features) {
  // The transformer takes [tokens, batch, width].
  const torch::Tensor frames = projection(features).transpose(0, 1);
  const torch::Tensor tokens = torch::cat({class_token.expand({1, features.size(0), -1}), frames});
  return classifier(transformer(tokens + positions)[0]);
}

VideoClassifier::VideoClassifier(int64_t classes)
    : head(register_module("head", std::make_shared<Head>(classes))) {
  int64_t in_channels = 3;
  for (const auto [width, stride] : kEncoderLayers) {
    nn::Conv2d conv(nn::Conv2dOptions(in_channels, width, 3).stride(stride).padding(1).bias(false));
    nn::init::kaiming_normal_(conv->weight);
    encoder->extend(*nn::Sequential(conv, nn::BatchNorm2d(width), nn::ReLU()));
    in_channels = width;
  }
  encoder->extend(*nn::Sequential(nn::AdaptiveAvgPool2d(1), nn::Flatten()));
  register_module("encoder", encoder)->eval();
}

}  // namespace lab

namespace clinic::workload {
namespace {

namespace F = torch::nn::functional;

constexpr int64_t kSmallestSide = 64;

/// Returns the frames' side length for each step: kSmallestSide during warm-up, and then distinct
/// values, evenly spaced up to the knob `largest_side` and shuffled.
std::vector<int64_t> make_side_schedule(const Setup& setup, int64_t steps) {
  const int64_t shape_count = steps - kWarmUpSteps;
  if (shape_count < 1) throw Error("the knob 'steps' must be greater than {}", kWarmUpSteps);
  const int64_t largest = setup.knob("largest_side");
  if (largest < kSmallestSide)
    throw Error("the knob 'largest_side' must be {} or more", kSmallestSide);
  std::vector<int64_t> sides(kWarmUpSteps, kSmallestSide);
  for (const int64_t rank : setup.shuffled(shape_count)) {
    const int64_t side_reduction = rank * (largest - kSmallestSide) / shape_count;
    sides.push_back(setup.knob("largest_only") > 0 ? largest : largest - side_reduction);
  }
  return sides;
}

/// The model, optimizer and data of a run. They are identical in all processes with the same seed.
class TrainingSession {
 public:
  TrainingSession(const Setup& setup, int64_t steps)
      : device_(setup.device()),
        batch_size_(setup.knob("batch_size")),
        data_(setup.data()),
        sides_(make_side_schedule(setup, steps)) {
    setup.seed_torch();
    model_ = std::make_shared<lab::VideoClassifier>(data_.classes);
    model_->to(device_);
    optimizer_ = std::make_unique<torch::optim::SGD>(model_->head->parameters(),
                                                     torch::optim::SGDOptions(0.01).momentum(0.9));
  }

  void run_step(int64_t step) {
    const int64_t frame_count = batch_size_ * lab::kFrames;
    const auto [frames, labels] = data_.take(step * frame_count, frame_count, device_);
    const auto resize_options = F::InterpolateFuncOptions()
                                    .size(std::vector{sides_[step], sides_[step]})
                                    .mode(torch::kBilinear)
                                    .align_corners(false);
    train_on_batch(F::interpolate(frames, resize_options).unflatten(0, {batch_size_, lab::kFrames}),
                   labels.slice(0, 0, frame_count, lab::kFrames));
  }

  void train_on_batch(const torch::Tensor& clips, const torch::Tensor& labels) {
    lab::train_step(*model_, *optimizer_, clips, labels);
  }

  const torch::nn::Module& model() const { return *model_; }
  int64_t class_count() const { return data_.classes; }

 private:
  torch::Device device_;
  int64_t batch_size_;
  LabelledImages data_;
  std::vector<int64_t> sides_;
  std::shared_ptr<lab::VideoClassifier> model_;
  std::unique_ptr<torch::optim::SGD> optimizer_;
};

void validate_cache_capacity() {
  if (const char* capacity = std::getenv("LRU_CACHE_CAPACITY");
      capacity != nullptr && std::string_view(capacity) == "0") {
    throw Error("libtorch crashes with LRU_CACHE_CAPACITY=0; that cache needs at least one entry");
  }
}

void train(const Setup& setup, Run& run) {
  validate_cache_capacity();
  TrainingSession training(setup, run.steps());
  // TF32, cuDNN's default on recent GPUs, has a 10-bit mantissa, which would make a correct fix
  // diverge from the starter.
  at::globalContext().setAllowTF32CuDNN(false);
  // For the Python baseline of `bench`.
  run.save("sides", {torch::tensor(make_side_schedule(setup, run.steps()))});
  train_and_save(run, training.model(), {{0, "warm-up"}, {kWarmUpSteps, "train"}},
                 [&](int64_t step) { training.run_step(step); });
  // The memory that stays resident after free pages are released is the retained memory.
  run.phase("settle");
  malloc_trim(0);
}

void check_contract(const Setup& setup, Contract& contract) {
  validate_cache_capacity();
  TrainingSession training(setup, setup.knob("steps"));
  for (const auto [size, side] : {std::pair{1, 7}, {2, 9}, {3, 13}, {5, 11}, {19, 7}}) {
    const bool is_strided = size == 3;
    contract.begin_case(fmt::format("a {}batch of {} with side length {}",
                                    is_strided ? "non-contiguous " : "", size, side));
    // Random pixels give all clips nearly the same features, so each has a different brightness.
    const torch::Tensor brightness = (4 * torch::arange(1, size + 1) / size).view({-1, 1, 1, 1, 1});
    const torch::Tensor clips =
        brightness * torch::rand({size, lab::kFrames, kChannels, side, side});
    const torch::Tensor labels = torch::randint(training.class_count(), {size}, torch::kInt64);
    const torch::Tensor input = is_strided ? make_non_contiguous(clips) : clips;
    contract.expect_same_update(training.model(), [&] { training.train_on_batch(input, labels); });
    if (size != 2) continue;
    contract.begin_case("the same tensor, refilled in place");
    input.uniform_(0, 4);
    contract.expect_same_update(training.model(), [&] { training.train_on_batch(input, labels); });
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.train = workload::train,
          .trials = {{"memory", workload::evaluate_memory_trial},
                     {"timing", workload::evaluate_timing_trial},
                     {"device", workload::evaluate_device_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
