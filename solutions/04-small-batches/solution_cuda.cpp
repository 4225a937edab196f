// Lab 04, for a GPU: resident data, channels-last, mixed precision, fused SGD and a CUDA graph.
#include "lab.hpp"

namespace lab {
namespace {

struct Schedule {
  int64_t batch_size;
  double peak_rate;
  double warm_up;  ///< The share of the epoch over which the rate rises.
};

constexpr Schedule kOnCpu = {32, 0.06, 0};
constexpr Schedule kOnGpu = {500, 0.2, 0.25};
constexpr double kMomentum = 0.9;
// Keeps small gradients within the range of float16. A power of two changes no other type's digits.
constexpr double kInitialLossScale = 256;

class GraphTrainer : public Trainer {
 public:
  GraphTrainer(ResNet& model, const Dataset& data, torch::Device device)
      : model_(model),
        device_(device),
        schedule_(device.is_cuda() ? kOnGpu : kOnCpu),
        precision_(fastest_precision(device)),
        // As bytes, and in the order that tensor cores want: [sample, row, column, channel].
        images_(data.images.to(device).permute({0, 2, 3, 1}).contiguous()),
        labels_(data.labels.to(device)),
        indices_(torch::zeros(schedule_.batch_size, labels_.options())),
        rate_(torch::zeros({}, device)),
        loss_scale_(torch::full({}, kInitialLossScale, device)),
        steps_since_overflow_(torch::zeros({}, labels_.options().dtype(torch::kInt32))),
        parameters_(model.parameters()),
        full_batch_(device, [this] { update(indices_); }) {
    // Shapes never change, so cuDNN may time its kernels once and keep the best.
    at::globalContext().setBenchmarkCuDNN(true);
    for (const torch::Tensor& parameter : parameters_) {
      if (parameter.dim() == 4) {
        parameter.set_data(parameter.detach().contiguous(torch::MemoryFormat::ChannelsLast));
      }
      velocities_.push_back(torch::zeros_like(parameter));
    }
  }

  void step(const torch::Tensor& indices, double progress) override {
    const double rise = progress < schedule_.warm_up ? progress / schedule_.warm_up : 1;
    const double fall = (1 - progress) / (1 - schedule_.warm_up);
    rate_.fill_(schedule_.peak_rate * std::clamp(std::min(rise, fall), 0.01, 1.0));

    // A graph has the shapes that it was recorded with.
    if (indices.numel() != schedule_.batch_size) {
      update(indices.to(device_));
      return;
    }
    // Only a copy from pinned memory lets the host run ahead of the GPU.
    indices_.copy_(device_.is_cuda() ? indices.pin_memory() : indices, /*non_blocking=*/true);
    full_batch_();
  }

 private:
  void update(const torch::Tensor& indices) {
    const torch::Tensor images = images_.index_select(0, indices).permute({0, 3, 1, 2}) / 255;
    const torch::Tensor loss = torch::nn::functional::cross_entropy(
        predict(images).to(torch::kFloat32), labels_.index_select(0, indices));
    model_.zero_grad();
    (loss * loss_scale_).backward();

    std::vector<torch::Tensor> gradients;
    gradients.reserve(parameters_.size());
    for (const torch::Tensor& parameter : parameters_) gradients.push_back(parameter.grad());
    const torch::NoGradGuard no_grad;
    // As in Python's GradScaler: a step whose gradients overflow is skipped, and halves the scale.
    // The flag stays on the device, so that nothing waits for it.
    torch::Tensor overflowed = torch::zeros_like(loss_scale_);
    torch::_amp_foreach_non_finite_check_and_unscale_(gradients, overflowed,
                                                      loss_scale_.reciprocal());
    torch::_amp_update_scale_(loss_scale_, steps_since_overflow_, overflowed,
                              /*scale_growth_factor=*/2,
                              /*scale_backoff_factor=*/0.5, /*growth_interval=*/2000);
    // torch::optim::SGD launches three kernels a tensor, with its rate as a constant in each.
    torch::_fused_sgd_(parameters_, gradients, velocities_, /*weight_decay=*/0, kMomentum, rate_,
                       /*dampening=*/0, /*nesterov=*/false, /*maximize=*/false,
                       /*is_first_step=*/false, /*grad_scale=*/{}, overflowed);
  }

  torch::Tensor predict(const torch::Tensor& images) {
    const Autocast autocast(device_, precision_);
    return model_.forward(images);
  }

  ResNet& model_;
  torch::Device device_;
  Schedule schedule_;
  torch::ScalarType precision_;
  torch::Tensor images_;
  torch::Tensor labels_;
  torch::Tensor indices_;  ///< With rate_, all that differs between two launches of the graph.
  torch::Tensor rate_;
  torch::Tensor loss_scale_;
  torch::Tensor steps_since_overflow_;
  std::vector<torch::Tensor> parameters_;
  std::vector<torch::Tensor> velocities_;
  GraphedStep full_batch_;
};

}  // namespace

int64_t batch_size() { return kOnCpu.batch_size; }

int64_t gpu_batch_size() { return kOnGpu.batch_size; }

std::unique_ptr<Trainer> make_trainer(ResNet& model, const Dataset& data, torch::Device device) {
  return std::make_unique<GraphTrainer>(model, data, device);
}

}  // namespace lab
