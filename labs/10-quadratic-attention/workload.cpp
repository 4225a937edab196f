// Lab 10: the model, the training loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace clinic::workload {
namespace {

namespace nn = torch::nn;

constexpr int64_t kWidth = 32;
constexpr int64_t kHeads = 4;
constexpr int64_t kIntensityLevels = 32;
/// The ratio of the full sequence length to the length in the first kShortSteps steps.
constexpr int64_t kLengthRatio = 4;
constexpr int64_t kShortSteps = 2;

struct PixelModel : nn::Module {
  /// Maps int64 [batch, length] to logits [batch, length, kIntensityLevels].
  torch::Tensor forward(const torch::Tensor& tokens) {
    const torch::Tensor positions = torch::arange(tokens.size(1), tokens.options()).unsqueeze(1);
    const torch::Tensor frequencies = torch::logspace(0, -3, kWidth, 10, tokens.device());
    const torch::Tensor x = embedding(tokens) + torch::sin(positions * frequencies);
    return output(x + lab::attend(queries(x), keys(x), values(x), kHeads));
  }

  nn::Linear register_projection(const char* name) {
    return register_module(name, nn::Linear(nn::LinearOptions(kWidth, kWidth).bias(false)));
  }

  nn::Embedding embedding = register_module("embedding", nn::Embedding(kIntensityLevels, kWidth));
  nn::Linear queries = register_projection("queries");
  nn::Linear keys = register_projection("keys");
  nn::Linear values = register_projection("values");
  nn::Linear output = register_module("output", nn::Linear(kWidth, kIntensityLevels));
};

int64_t get_sequence_length(const Setup& setup, int64_t step) {
  const int64_t length = setup.knob("length");
  if (setup.knob("ramp") > 0)
    return std::max<int64_t>(length * (step + 1) / setup.knob("steps"), 1);
  return step < kShortSteps ? std::max<int64_t>(length / kLengthRatio, 1) : length;
}

void train(const Setup& setup, Run& run) {
  const torch::Tensor pixels = setup.data().images.flatten();
  const int64_t size = setup.knob("batch_size");
  setup.seed_torch();
  PixelModel model;
  model.to(setup.device());
  torch::optim::SGD optimizer(model.parameters(), 1.0);

  int64_t next_index = 0;
  train_and_save(run, model, {{0, "short"}, {kShortSteps, "train"}}, [&](int64_t step) {
    const int64_t pixel_count = size * (get_sequence_length(setup, step) + 1);
    const torch::Tensor indices =
        torch::arange(next_index, next_index + pixel_count).view({size, -1}) % pixels.numel();
    next_index += pixel_count;
    const torch::Tensor tokens =
        pixels.take(indices).to(setup.device(), torch::kInt64).floor_divide(256 / kIntensityLevels);
    const torch::Tensor logits = model.forward(tokens.slice(1, 0, -1));
    optimizer.zero_grad();
    nn::functional::cross_entropy(logits.flatten(0, 1), tokens.slice(1, 1).flatten()).backward();
    optimizer.step();
  });
}

struct AttentionCase {
  int64_t batch_size;
  int64_t length;
  int64_t width;
  int64_t heads;
  const char* description_suffix = "";
  bool is_strided = false;
  double magnitude = 1;
  bool has_constant_queries = false;
};

void check_contract(const Setup& /*setup*/, Contract& contract) {
  constexpr Tolerance kTolerance{.relative = 1e-3, .absolute = 1e-5};
  for (const AttentionCase& input : std::array<AttentionCase, 8>{
           {{1, 1, 4, 1},
            {1, 2, 4, 2},
            {2, 3, 6, 3},
            {2, 5, 26, 2, ", with queries that need no gradient", false, 1, true},
            {3, 17, 10, 2, ", non-contiguous", true},
            {1, 67, 8, 2, ", with large scores", false, 8},
            {2, 131, 32, 4},
            {1, 1031, 8, 1}}}) {
    const std::vector<int64_t> shape = {input.batch_size, input.length, input.width};
    contract.begin_case(fmt::format("the shape {} with heads = {}{}", shape, input.heads,
                                    input.description_suffix));
    const auto make_input = [&] {
      const torch::Tensor values = input.magnitude * torch::randn(shape);
      return (input.is_strided ? make_non_contiguous(values) : values).requires_grad_();
    };
    const Tensors inputs = {make_input(), make_input(), make_input()};
    inputs[0].requires_grad_(!input.has_constant_queries);
    const torch::Tensor result_gradient = torch::randn(shape);
    const torch::Tensor result = lab::attend(inputs[0], inputs[1], inputs[2], input.heads);
    contract.expect_same("the result", result, kTolerance);
    if (result.requires_grad() && result.sizes() == shape) result.backward(result_gradient);
    for (const auto& [name, tensor] :
         {std::pair{"queries", inputs[0]}, {"keys", inputs[1]}, {"values", inputs[2]}}) {
      contract.expect_same(fmt::format("the gradient of {}", name),
                           tensor.grad().defined() ? tensor.grad() : torch::zeros(shape),
                           kTolerance);
    }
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
