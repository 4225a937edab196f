// Lab 01, beyond the fix: channels-last, and the kernel of Python's Adam(fused=True).
#include "lab.hpp"

namespace lab {

using torch::optim::AdamOptions;
using torch::optim::AdamParamState;

void before_tensors() { at::globalContext().setFlushDenormal(true); }

std::unique_ptr<torch::optim::Optimizer> make_optimizer(AutoEncoder& model) {
  auto optimizer = std::make_unique<torch::optim::Adam>(model.parameters(),
                                                        AdamOptions(0.002).weight_decay(1e-4));
  for (const torch::Tensor& weights : model.parameters()) {
    if (weights.dim() == 4)
      weights.set_data(weights.detach().contiguous(torch::MemoryFormat::ChannelsLast));
    auto state = std::make_unique<AdamParamState>();
    state->exp_avg(torch::zeros_like(weights)).exp_avg_sq(torch::zeros_like(weights));
    optimizer->state()[weights.unsafeGetTensorImpl()] = std::move(state);
  }
  return optimizer;
}

void train_step(AutoEncoder& model, torch::optim::Optimizer& optimizer, const torch::Tensor& images,
                int64_t step) {
  const std::vector<torch::Tensor>& parameters = optimizer.param_groups()[0].params();
  const torch::Tensor loss =
      torch::mse_loss(model.forward(images), images, at::Reduction::Sum) / (2 * images.size(0));
  optimizer.zero_grad();
  loss.backward();

  std::vector<torch::Tensor> gradients;
  std::vector<torch::Tensor> means;
  std::vector<torch::Tensor> squares;
  for (const torch::Tensor& weights : parameters) {
    auto& state = dynamic_cast<AdamParamState&>(*optimizer.state()[weights.unsafeGetTensorImpl()]);
    gradients.push_back(weights.grad());
    means.push_back(state.exp_avg());
    squares.push_back(state.exp_avg_sq());
  }
  const auto& options = dynamic_cast<const AdamOptions&>(optimizer.defaults());
  const auto [beta1, beta2] = options.betas();
  const std::vector steps(parameters.size(), torch::scalar_tensor(step + 1));
  const torch::NoGradGuard no_grad;
  torch::_fused_adam_(parameters, gradients, means, squares, /*max_exp_avg_sqs=*/{}, steps,
                      options.lr(), beta1, beta2, options.weight_decay(), options.eps(),
                      /*amsgrad=*/false, /*maximize=*/false);
}

}  // namespace lab
