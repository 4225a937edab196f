// Lab 08: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace clinic::workload {
namespace {

namespace nn = torch::nn;

nn::Sequential make_model(int64_t classes) {
  constexpr int64_t kWidth = 16;
  return nn::Sequential(nn::Conv2d(nn::Conv2dOptions(3, kWidth, 4).stride(4)), nn::SiLU(),
                        nn::Conv2d(nn::Conv2dOptions(kWidth, kWidth, 3).padding(1)), nn::SiLU(),
                        nn::Flatten(), nn::Linear(kWidth * 8 * 8, classes));
}

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  const int64_t size = setup.knob("batch_size");
  setup.seed_torch();
  nn::Sequential model = make_model(data.classes);
  model->to(setup.device());
  torch::optim::SGD optimizer(model->parameters(), 0.05);
  std::unique_ptr<lab::Trainer> trainer;

  train_and_save(run, *model, {{0, "warm-up"}, {1, "train"}}, [&](int64_t step) {
    const lab::Container container{.host_cores = setup.knob("host_cores"), .cpu_limit = 1};
    if (step == 0) trainer = lab::make_trainer(model, optimizer, setup.device(), container);
    const torch::Tensor indices =
        torch::arange(step * size, (step + 1) * size) % data.labels.numel();
    trainer->step({data.images.index_select(0, indices), data.labels.index_select(0, indices)});
  });
}

void check_contract(const Setup& setup, Contract& contract) {
  constexpr int64_t kClasses = 5;
  const nn::Sequential model = make_model(kClasses);
  torch::optim::SGD optimizer(model->parameters(), 0.05);
  const lab::Container container{.host_cores = 4, .cpu_limit = 3};
  const auto trainer = lab::make_trainer(model, optimizer, setup.device(), container);
  for (const int64_t size : {1, 2, 5, 13}) {
    const bool is_strided = size == 5;
    contract.begin_case(fmt::format("a {}batch of {} with a cpu_limit of 3",
                                    is_strided ? "non-contiguous " : "", size));
    const torch::Tensor images =
        torch::randint(256, {size, kChannels, setup.lab().side, setup.lab().side}, torch::kUInt8);
    const lab::Batch batch{is_strided ? make_non_contiguous(images) : images,
                           torch::randint(kClasses, {size}, torch::kInt64)};
    contract.expect_same_update(*model, [&] { trainer->step(batch); });
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.train = workload::train,
          .trials = {{"compare", workload::evaluate_compare_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
