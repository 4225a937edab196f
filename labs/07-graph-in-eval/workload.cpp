// Lab 07: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace lab {

Network::Network(int64_t classes) {
  namespace nn = torch::nn;
  constexpr int64_t kWidth = 16;
  constexpr int kDepth = 8;
  for (int layer = 0; layer < kDepth; ++layer) {
    const auto conv = nn::Conv2dOptions(layer == 0 ? 3 : kWidth, kWidth, 3).padding(1).bias(false);
    layers->extend(*nn::Sequential(nn::Conv2d(conv),
                                   nn::BatchNorm2d(nn::BatchNorm2dOptions(kWidth).momentum(0.9)),
                                   nn::SiLU()));
  }
  layers->extend(
      *nn::Sequential(nn::AdaptiveAvgPool2d(2), nn::Flatten(), nn::Linear(4 * kWidth, classes)));
  register_module("layers", layers);
}

torch::Tensor Network::forward(const torch::Tensor& images) { return layers->forward(images); }

}  // namespace lab

namespace clinic::workload {

int64_t count_steps(const Setup& setup) { return kTrainingSteps + setup.knob("batches") + 2; }

namespace {

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  setup.seed_torch();
  lab::Network model(data.classes);
  model.to(setup.device());
  torch::optim::SGD optimizer(model.parameters(), 0.1);
  std::unique_ptr<lab::Trainer> trainer;
  lab::Validation result;

  int64_t next_index = 0;
  const auto take_batch = [&](int64_t size) {
    const auto [images, labels] =
        data.take(std::exchange(next_index, next_index + size), size, setup.device());
    return lab::Batch{images, labels};
  };
  const int64_t report_step = kTrainingSteps + setup.knob("batches");
  const PhaseStarts phases = {
      {0, "train"}, {kTrainingSteps, "first batch"}, {kTrainingSteps + 1, "validate"}};
  train_and_save(run, model, phases, [&](int64_t step) {
    if (step == 0) trainer = lab::make_trainer(model, optimizer);
    const int64_t size = setup.knob("validation_batch_size");
    if (step < kTrainingSteps || step > report_step) {
      trainer->train_step(take_batch(setup.knob("batch_size")));
    } else if (step < report_step) {
      trainer->validation_step(take_batch(step + 1 == report_step ? (size + 1) / 2 : size));
    } else {
      result = trainer->end_validation();
    }
  });
  run.save("validation loss", {torch::tensor(result.loss)});
  run.save("probabilities", {result.probabilities});
}

void check_contract(const Setup& setup, Contract& contract) {
  constexpr int64_t kClasses = 5;
  struct Epoch {
    int64_t training_size;  ///< 0 for no training step.
    std::vector<int64_t> validation_sizes;
    double logit_offset = 0;  ///< Added to one logit, to produce very large losses.
  };
  lab::Network model(kClasses);
  torch::optim::SGD optimizer(model.parameters(), 0.1);
  const auto trainer = lab::make_trainer(model, optimizer);
  const auto make_batch = [&](int64_t size) {
    const torch::Tensor images = torch::rand({size, kChannels, setup.lab().side, setup.lab().side});
    return lab::Batch{size > 2 ? make_non_contiguous(images) : images,
                      torch::randint(kClasses, {size}, torch::kInt64)};
  };
  int validation_number = 0;
  for (const Epoch& epoch :
       {Epoch{1, {1}}, {2, {2, 3}}, {0, {1, 2}}, {3, {11, 1, 7}}, {0, {37}, 40}}) {
    contract.begin_case(fmt::format("validation {}, with batches of {}{}", ++validation_number,
                                    epoch.validation_sizes,
                                    epoch.logit_offset > 0 ? " and very large losses" : ""));
    model.parameters().back().detach()[0] += epoch.logit_offset;
    if (epoch.training_size > 0)
      contract.expect_same_update(model,
                                  [&] { trainer->train_step(make_batch(epoch.training_size)); });
    for (const int64_t size : epoch.validation_sizes) trainer->validation_step(make_batch(size));
    const lab::Validation result = trainer->end_validation();
    contract.expect_same("probabilities", result.probabilities, {.relative = 1e-3});
    contract.expect_same("loss", torch::tensor(result.loss), {.relative = 1e-3});
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.steps = workload::count_steps,
          .train = workload::train,
          .trials = {{"compare", workload::evaluate_compare_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
