// Lab 06: trains and tests a classifier, and keeps statistics and a profile of each epoch.
#include "lab.hpp"

namespace lab {
namespace {

namespace F = torch::nn::functional;

class Profiler {
 public:
  void start() { last_ = Clock::now(); }

  /// Adds the time since the last call to `phase`.
  void lap(const std::string& phase) {
    const Clock::time_point now = Clock::now();
    profile_[phase] += std::chrono::duration<double, std::milli>(now - last_).count();
    last_ = now;
  }

  Profile take() { return std::exchange(profile_, {}); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_;
  Profile profile_;
};

class MeanLoss {
 public:
  /// `loss` is the mean over `samples` samples.
  void add(const torch::Tensor& loss, int64_t samples) {
    sum_ += loss.item<double>() * static_cast<double>(samples);
    samples_ += samples;
  }

  double mean() const { return sum_ / static_cast<double>(samples_); }

 private:
  double sum_ = 0;
  int64_t samples_ = 0;
};

class EpochTrainer : public Trainer {
 public:
  EpochTrainer(Classifier& model, torch::optim::Optimizer& optimizer, torch::Device device)
      : model_(model), optimizer_(optimizer), device_(device) {}

  void train_step(const Batch& batch) override {
    optimizer_.zero_grad();
    profiler_.start();
    const auto [images, labels] = to_device(batch);
    profiler_.lap("copy");
    const torch::Tensor loss = F::cross_entropy(model_.forward(images), labels);
    profiler_.lap("forward");
    loss.backward();
    profiler_.lap("backward");
    optimizer_.step();
    profiler_.lap("update");
    train_loss_.add(loss, labels.size(0));
    profiler_.lap("statistics");
  }

  void test_step(const Batch& batch) override {
    const torch::NoGradGuard no_grad;
    const auto [images, labels] = to_device(batch);
    test_loss_.add(F::cross_entropy(model_.forward(images), labels), labels.size(0));
  }

  EpochReport end_epoch() override {
    return {std::exchange(train_loss_, {}).mean(), std::exchange(test_loss_, {}).mean(),
            profiler_.take()};
  }

 private:
  Batch to_device(const Batch& batch) const {
    return {batch.images.to(device_), batch.labels.to(device_)};
  }

  Classifier& model_;
  torch::optim::Optimizer& optimizer_;
  torch::Device device_;
  Profiler profiler_;
  MeanLoss train_loss_;
  MeanLoss test_loss_;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(Classifier& model, torch::optim::Optimizer& optimizer,
                                      torch::Device device) {
  return std::make_unique<EpochTrainer>(model, optimizer, device);
}

}  // namespace lab
