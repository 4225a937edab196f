// Lab 08: trains a classifier inside a container.
#include <future>

#include "lab.hpp"

namespace lab {
namespace {

torch::Tensor normalise(const torch::Tensor& images) {
  const torch::Tensor pixels = images.to(torch::kFloat32) / 128;
  return pixels - pixels.mean({1, 2, 3}, /*keepdim=*/true);
}

/// Threads beyond the limit can only take turns. The two pools never work at the same time.
int64_t usable_cores(const Container& container) {
  return std::clamp(static_cast<int64_t>(container.cpu_limit), int64_t{1}, container.host_cores);
}

class ParallelTrainer : public Trainer {
 public:
  ParallelTrainer(torch::nn::Sequential model, torch::optim::Optimizer& optimizer,
                  torch::Device device, const Container& container)
      : model_(std::move(model)),
        optimizer_(optimizer),
        device_(device),
        workers_(usable_cores(container)) {
    torch::set_num_threads(static_cast<int>(workers_));
  }

  void step(const Batch& batch) override {
    const torch::Tensor logits = model_->forward(prepare(batch.images).to(device_));
    optimizer_.zero_grad();
    torch::nn::functional::cross_entropy(logits, batch.labels.to(device_)).backward();
    optimizer_.step();
  }

 private:
  torch::Tensor prepare(const torch::Tensor& images) const {
    std::vector<std::future<torch::Tensor>> jobs;
    for (const torch::Tensor& part : images.chunk(workers_)) {
      jobs.push_back(std::async(std::launch::async, normalise, part));
    }
    std::vector<torch::Tensor> parts;
    parts.reserve(jobs.size());
    for (auto& job : jobs) parts.push_back(job.get());
    return torch::cat(parts);
  }

  torch::nn::Sequential model_;
  torch::optim::Optimizer& optimizer_;
  torch::Device device_;
  int64_t workers_;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(const torch::nn::Sequential& model,
                                      torch::optim::Optimizer& optimizer, torch::Device device,
                                      const Container& container) {
  return std::make_unique<ParallelTrainer>(model, optimizer, device, container);
}

}  // namespace lab
