// Lab 99: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace clinic::workload {
namespace {

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  const int64_t batch_size = setup.knob("batch_size");
  setup.seed_torch();
  torch::nn::Linear model(data.images[0].numel(), data.classes);
  model->to(setup.device());
  torch::optim::SGD optimizer(model->parameters(), 0.05);

  train_and_save(run, *model, {{0, "warm-up"}, {2, "train"}}, [&](int64_t step) {
    const auto [images, labels] = data.take(step * batch_size, batch_size, setup.device());
    optimizer.zero_grad();
    torch::nn::functional::cross_entropy(model(lab::centre_rows(images).flatten(1)), labels)
        .backward();
    optimizer.step();
  });
}

void check_contract(const Setup& /*setup*/, Contract& contract) {
  for (const auto [size, side] : {std::pair{1, 1}, {1, 2}, {3, 5}, {7, 13}}) {
    const bool is_strided = size == 3;
    contract.begin_case(fmt::format("a {}batch of {} with side length {}",
                                    is_strided ? "non-contiguous " : "", size, side));
    const torch::Tensor values = torch::rand({size, kChannels, side, side});
    const torch::Tensor images = is_strided ? make_non_contiguous(values) : values;
    contract.expect_same("the result", lab::centre_rows(images), {.absolute = 1e-5});
    contract.expect_same("images, after the call", images);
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
