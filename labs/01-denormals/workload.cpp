// Lab 01: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "harness/runtime/weight_trail.hpp"

namespace lab {

namespace nn = torch::nn;

AutoEncoder::AutoEncoder(int64_t width) {
  struct LayerShape {
    int64_t kernel;
    int64_t stride;
  };
  constexpr std::array<LayerShape, 5> kLayers = {{{5, 1}, {5, 1}, {4, 2}, {3, 2}, {5, 1}}};
  constexpr size_t kLastIndex = kLayers.size() - 1;
  for (size_t i = 0; i <= kLastIndex; ++i) {
    const LayerShape encoder_shape = kLayers[i];
    const LayerShape decoder_shape = kLayers[kLastIndex - i];
    encoder->push_back(nn::Conv2d(nn::Conv2dOptions(i == 0 ? 1 : width, width, encoder_shape.kernel)
                                      .stride(encoder_shape.stride)));
    decoder->push_back(nn::ConvTranspose2d(
        nn::ConvTranspose2dOptions(width, i == kLastIndex ? 1 : width, decoder_shape.kernel)
            .stride(decoder_shape.stride)));
    if (i == kLastIndex) break;
    encoder->push_back(nn::ReLU());
    decoder->push_back(nn::ReLU());
  }
  register_module("encoder", encoder);
  register_module("decoder", decoder);
}

torch::Tensor AutoEncoder::forward(const torch::Tensor& images) {
  return decoder->forward(encoder->forward(images));
}

}  // namespace lab

namespace clinic::workload {

TrainingSession::TrainingSession(const Setup& setup) {
  setup.seed_torch();
  model_ = std::make_shared<lab::AutoEncoder>(setup.knob("width"));
  model_->to(setup.device());
  optimizer_ = lab::make_optimizer(*model_);
  const torch::Tensor grey = setup.data().images.to(torch::kFloat32).mean(1, /*keepdim=*/true);
  batches_ = (grey / 255).to(setup.device()).split(setup.knob("batch_size"));
}

// The exercise receives a copy, so that it cannot modify the data of later epochs.
void TrainingSession::run_step(int64_t step) {
  train_on_batch(batches_[step % batches_.size()].clone(), step);
}

void TrainingSession::train_on_batch(const torch::Tensor& images, int64_t step) {
  lab::train_step(*model_, *optimizer_, images, step);
}

ReplayWindows make_replay_windows(const Setup& setup, int64_t steps) {
  return ReplayWindows::cover_every_step(setup, steps, /*length=*/4);
}

int64_t resume_training(const Setup& setup, const TrainingSession& training,
                        const Evidence& checkpoint) {
  const int64_t steps_taken = setup.lab().knobs.at("steps");
  training.state().restore(checkpoint, "final", steps_taken);
  return steps_taken;
}

namespace {

constexpr int64_t kWarmUpSteps = 5;

void train(const Setup& setup, Run& run) {
  TrainingSession training(setup);
  const TrainingState state = training.state();
  const auto get_tensors = [&] { return state.tensors(); };
  const ReplayWindows windows = make_replay_windows(setup, run.steps());

  const auto checkpoint = run.resumed();
  const int64_t first_step = checkpoint ? resume_training(setup, training, *checkpoint) : 0;
  // Timed runs have no probes, and this lab has no GPU checks.
  const bool records_weight_trail = setup.device().is_cpu() && !setup.options().probes.empty();
  if (records_weight_trail) extend_trail(run, state.model);
  run.watch(get_tensors);
  run.each_step({{kWarmUpSteps, "train"}}, [&](int64_t step) {
    training.run_step(first_step + step);
    if (records_weight_trail) extend_trail(run, state.model);
    windows.after_step(run, step, state);
  });
  run.save("final", get_tensors);
}

void check_contract(const Setup& setup, Contract& contract) {
  TrainingSession training(setup);
  const TrainingState state = training.state();
  int64_t step = 0;
  torch::Tensor previous_moments = torch::zeros({});
  for (const int64_t size : {1, 2, 3, 7}) {
    const bool is_strided = size > 2;
    contract.begin_case(fmt::format("a {}batch of {}", is_strided ? "non-contiguous " : "", size));
    // An untrained model's gradient depends mostly on brightness, so each image has a different
    // one.
    const torch::Tensor brightness = (torch::arange(1, size + 1) / size).pow(3).view({-1, 1, 1, 1});
    const torch::Tensor images = brightness * (1 - 0.2 * torch::rand({size, 1, 32, 32}));
    const torch::Tensor before = flatten(weights_of(state.model));
    training.train_on_batch(is_strided ? make_non_contiguous(images) : images, step++);
    // Adam's first updates follow the gradient's sign, which rounding may flip for a few weights.
    const torch::Tensor after = flatten(state.tensors());
    contract.expect_same("the change of the weights", after.slice(0, 0, before.numel()) - before,
                         {.relative = 0.1});
    const torch::Tensor moments = after.slice(0, before.numel());
    contract.expect_same("the change of Adam's state",
                         moments - std::exchange(previous_moments, moments), {.relative = 0.02});
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.train = workload::train,
          .trials = {{"training", workload::evaluate_training_trial},
                     {"timing", workload::evaluate_timing_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
