#include "harness/runtime/training_state.hpp"

#include <torch/torch.h>

namespace clinic {
namespace {

namespace optim = torch::optim;

using Moments = std::array<torch::Tensor, 2>;

Moments get_moments(const optim::OptimizerParamState* state) {
  if (const auto* adam = dynamic_cast<const optim::AdamParamState*>(state)) {
    return {adam->exp_avg(), adam->exp_avg_sq()};
  }
  if (const auto* adamw = dynamic_cast<const optim::AdamWParamState*>(state)) {
    return {adamw->exp_avg(), adamw->exp_avg_sq()};
  }
  if (const auto* sgd = dynamic_cast<const optim::SGDParamState*>(state)) {
    return {sgd->momentum_buffer(), {}};
  }
  return {};
}

template <typename State>
std::unique_ptr<State> make_zeroed_adam_state(const torch::Tensor& parameter, int64_t steps_taken) {
  auto state = std::make_unique<State>();
  state->step(steps_taken);
  state->exp_avg(torch::zeros_like(parameter));
  state->exp_avg_sq(torch::zeros_like(parameter));
  return state;
}

std::unique_ptr<optim::OptimizerParamState> make_zeroed_state(const optim::Optimizer& optimizer,
                                                              const torch::Tensor& parameter,
                                                              int64_t steps_taken) {
  if (dynamic_cast<const optim::Adam*>(&optimizer) != nullptr) {
    return make_zeroed_adam_state<optim::AdamParamState>(parameter, steps_taken);
  }
  if (dynamic_cast<const optim::AdamW*>(&optimizer) != nullptr) {
    return make_zeroed_adam_state<optim::AdamWParamState>(parameter, steps_taken);
  }
  if (dynamic_cast<const optim::SGD*>(&optimizer) == nullptr) {
    throw Error("only the state of Adam, AdamW and SGD can be restored");
  }
  auto state = std::make_unique<optim::SGDParamState>();
  state->momentum_buffer(torch::zeros_like(parameter));
  return state;
}

}  // namespace

Tensors weights_of(const torch::nn::Module& model) {
  Tensors result = model.parameters();
  for (const auto& buffer : model.buffers()) result.push_back(buffer);
  return result;
}

Tensors TrainingState::tensors() const {
  Tensors result = weights_of(model);
  for (const auto& parameter : model.parameters()) {
    const auto entry = optimizer.state().find(parameter.unsafeGetTensorImpl());
    const auto* state = entry == optimizer.state().end() ? nullptr : entry->second.get();
    for (const auto& moment : get_moments(state)) {
      result.push_back(moment.defined() ? moment : torch::zeros_like(parameter));
    }
  }
  return result;
}

void TrainingState::restore(const Evidence& evidence, const std::string& name,
                            int64_t steps_taken) const {
  for (const auto& parameter : model.parameters()) {
    optimizer.state()[parameter.unsafeGetTensorImpl()] =
        make_zeroed_state(optimizer, parameter, steps_taken);
  }
  evidence.load_into(name, tensors());
}

}  // namespace clinic
