// Lab 06: the training loop and the contract trial.
#include "workload.hpp"

#include "harness/runtime/weight_trail.hpp"

namespace clinic::workload {

std::vector<Step> plan_steps(const Setup& setup) {
  constexpr int64_t kTestBatchCount = 2;
  const int64_t size = setup.knob("batch_size");
  std::vector<Step> steps;
  if (setup.knob("sweep") > 0) {
    for (int64_t batch_size = 1; batch_size <= size; ++batch_size)
      steps.push_back({StepKind::kTrain, batch_size});
    return steps;
  }
  const auto add_batches = [&](StepKind kind, int64_t count) {
    steps.insert(steps.end(), count - 1, {kind, size});
    steps.push_back({kind, std::max<int64_t>(1, size * 27 / 32)});
  };
  for (int64_t epoch = 0; epoch < setup.knob("epochs"); ++epoch) {
    add_batches(StepKind::kTrain, setup.knob("batches"));
    add_batches(StepKind::kTest, kTestBatchCount);
    steps.push_back({StepKind::kReport});
  }
  return steps;
}

TrainingSession::TrainingSession(const Setup& setup)
    // The explicit device index lets the probe distinguish `.to(device)` from `.cpu()`.
    : device_(setup.device().type(), 0), steps_(plan_steps(setup)) {
  const LabelledImages data = setup.data();
  const auto pin_if_cuda = [&](const torch::Tensor& x) {
    return device_.is_cuda() ? x.pin_memory() : x;
  };
  int64_t first_index = 0;
  for (const Step& step : steps_) {
    const torch::Tensor indices =
        torch::arange(first_index, first_index + step.batch_size) % data.labels.numel();
    batches_.push_back(
        {pin_if_cuda(data.images.index_select(0, indices).to(torch::kFloat32) / 64 - 2),
         pin_if_cuda(data.labels.index_select(0, indices))});
    first_index += step.batch_size;
  }
  setup.seed_torch();
  model_ = std::make_shared<lab::Network>(setup.knob("width"), data.classes, setup.device());
  optimizer_ = std::make_unique<torch::optim::SGD>(model_->parameters(),
                                                   torch::optim::SGDOptions(0.01).momentum(0.9));
}

bool TrainingSession::run_step(int64_t step) {
  if (!trainer_) trainer_ = lab::make_trainer(*model_, *optimizer_, device_);
  const StepKind kind = steps_.at(step).kind;
  model_->train(kind == StepKind::kTrain);
  if (kind == StepKind::kTrain) trainer_->train_step(batches_[step]);
  if (kind == StepKind::kTest) trainer_->test_step(batches_[step]);
  if (kind == StepKind::kReport) report_ = trainer_->end_epoch();
  return kind == StepKind::kReport;
}

torch::Tensor TrainingSession::take_report() {
  lab::Profile reference = model_->take_profile();
  lab::Profile& reported = report_.profile;
  return torch::tensor({report_.train_loss, report_.test_loss, reported["forward"],
                        reported["backward"], reported["statistics"], reported["copy"],
                        reference["forward"], reference["backward"]});
}

int64_t count_steps(const Setup& setup) { return std::ssize(plan_steps(setup)); }

ReplayWindows make_replay_window(const Setup& setup) {
  return {setup, count_steps(setup), /*count=*/0, /*length=*/count_steps(setup)};
}

namespace {

void train(const Setup& setup, Run& run) {
  TrainingSession training(setup);
  const ReplayWindows window = make_replay_window(setup);
  // On a GPU the weight trail would cost memory and time, and every check runs on the CPU first.
  const bool records_weight_trail = setup.device().is_cpu();
  if (records_weight_trail) extend_trail(run, training.state().model);
  run.phase("train");
  run.each_step([&](int64_t step) {
    if (training.run_step(step))
      run.save("reports", [&] { return Tensors{training.take_report()}; });
    if (records_weight_trail) extend_trail(run, training.state().model);
    window.after_step(run, step, training.state());
  });
}

void check_contract(const Setup& setup, Contract& contract) {
  constexpr int64_t kWidth = 4;
  constexpr int64_t kClasses = 5;
  struct Epoch {
    std::vector<int64_t> training_sizes;
    std::vector<int64_t> test_sizes;
  };
  const torch::Device device(torch::kCPU, 0);
  lab::Network model(kWidth, kClasses, setup.device());
  torch::optim::SGD optimizer(model.parameters(), torch::optim::SGDOptions(0.01).momentum(0.9));
  const auto trainer = lab::make_trainer(model, optimizer, device);
  const auto make_batch = [&](int64_t size) {
    const torch::Tensor images =
        torch::randn({size, kChannels, setup.lab().side, setup.lab().side});
    return lab::Batch{size % 2 == 0 ? images : make_non_contiguous(images),
                      torch::randint(kClasses, {size}, torch::kInt64)};
  };
  for (const auto& [training_sizes, test_sizes] : {Epoch{{1}, {1}},
                                                   {{2, 7}, {3}},
                                                   {{13, 3, 32, 32}, {11, 2, 1}},
                                                   {{1}, {1}},
                                                   {{2}, std::vector<int64_t>(263, 1)}}) {
    const auto epoch_start = Clock::now();
    contract.begin_case(
        fmt::format("an epoch with training batches of {} and test batches of {}", training_sizes,
                    test_sizes.size() > 3 ? fmt::format("1, {} times", test_sizes.size())
                                          : fmt::format("{}", test_sizes)));
    model.train();
    for (const int64_t size : training_sizes)
      contract.expect_same_update(model, [&] { trainer->train_step(make_batch(size)); });
    model.eval();
    contract.expect_same_update(model, [&] {
      for (const int64_t size : test_sizes) trainer->test_step(make_batch(size));
    });
    const lab::EpochReport report = trainer->end_epoch();
    const double forward_ms = report.profile.contains("forward") ? report.profile.at("forward") : 0;
    contract.expect_same(
        "whether the profile's forward time is at most the epoch's duration (1 for yes)",
        torch::tensor(forward_ms <= Milliseconds(Clock::now() - epoch_start).count() ? 1 : 0));
    contract.expect_same("train_loss", torch::tensor(report.train_loss), {.relative = 1e-4});
    contract.expect_same("test_loss", torch::tensor(report.test_loss), {.relative = 1e-4});
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.steps = workload::count_steps,
          .train = workload::train,
          .trials = {{"epochs", workload::evaluate_epochs_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
