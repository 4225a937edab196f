// Lab 11: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace lab {
namespace {

constexpr int64_t kWidth = 32;

}  // namespace

BagModel::BagModel(int64_t vocabulary, int64_t classes)
    : table(register_parameter("table", torch::empty({vocabulary, kWidth}).uniform_(-0.1, 0.1))),
      head(register_module("head", torch::nn::Linear(kWidth, classes))) {}

}  // namespace lab

namespace clinic::workload {
namespace {

/// An image's tokens are the colours of some of its pixels. Token 0 begins every bag, so that, as
/// in text, some tokens recur within a batch.
torch::Tensor tokenise_images(const torch::Tensor& images, int64_t vocabulary) {
  constexpr int64_t kPixelStride = 37;
  const torch::Tensor pixels = images.flatten(2).slice(2, 0, {}, kPixelStride).to(torch::kInt64);
  const torch::Tensor colours = (pixels * torch::tensor({65'536, 256, 1}).view({3, 1})).sum(1);
  return torch::constant_pad_nd(colours % vocabulary, {1, 0});
}

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  const int64_t size = setup.knob("batch_size");
  const Tensors tokens =
      tokenise_images(data.images, setup.knob("vocabulary")).to(setup.device()).split(size);
  const Tensors labels = data.labels.to(setup.device()).split(size);
  setup.seed_torch();
  lab::BagModel model(setup.knob("vocabulary"), data.classes);
  model.to(setup.device());
  torch::optim::SGD optimizer(model.parameters(), lab::kRate);

  train_and_save(run, model, {{0, "warm-up"}, {2, "train"}}, [&](int64_t step) {
    lab::train_step(model, optimizer, tokens[step % tokens.size()], labels[step % labels.size()]);
  });
}

void check_contract(const Setup& /*setup*/, Contract& contract) {
  constexpr int64_t kVocabulary = 17;
  constexpr int64_t kClasses = 5;
  lab::BagModel model(kVocabulary, kClasses);
  torch::optim::SGD optimizer(model.parameters(), lab::kRate);
  for (const auto [size, length] :
       {std::pair{1, 1}, {1, 3}, {2, 5}, {2, 3}, {7, 13}, {19, 2}, {1, 263}}) {
    const bool is_strided = size == 7;
    contract.begin_case(fmt::format("{}tokens of the shape [{}, {}]",
                                    is_strided ? "non-contiguous " : "", size, length));
    const torch::Tensor tokens = torch::randint(kVocabulary, {size, length}, torch::kInt64);
    // Every bag begins and ends with the table's last row, so that row recurs on every seed.
    for (const int column : {0, -1}) tokens.select(1, column).fill_(kVocabulary - 1);
    if (length > UINT8_MAX) tokens.fill_(0);  // The token's count overflows a uint8.
    const torch::Tensor labels = torch::randint(kClasses, {size}, torch::kInt64);
    contract.expect_same_update(model, [&] {
      lab::train_step(model, optimizer, is_strided ? make_non_contiguous(tokens) : tokens, labels);
    });
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.train = workload::train,
          .trials = {{"compare", workload::evaluate_compare_trial},
                     {"timing", workload::evaluate_compare_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
