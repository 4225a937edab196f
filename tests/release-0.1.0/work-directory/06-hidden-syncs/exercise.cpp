// Lab 06: trains and tests a classifier, and keeps statistics and a profile of each epoch.
#include "lab.hpp"

namespace lab {
namespace {

namespace F = torch::nn::functional;

constexpr int64_t kMicroBatch = 8;

class Profiler {
 public:
  explicit Profiler(torch::Device device) : device_(device) {}

  void start() { lap(""); }

  /// Adds the time since the last call to `phase`, once the device has got that far.
  void lap(const std::string& phase) { laps_.emplace_back(phase, Timestamp(device_)); }

  Profile take() {
    Profile profile;
    for (size_t i = 1; i < laps_.size(); ++i) {
      const auto& [phase, end] = laps_[i];
      if (!phase.empty()) profile[phase] += end.ms_since(laps_[i - 1].second);
    }
    laps_.clear();
    return profile;
  }

 private:
  torch::Device device_;
  std::vector<std::pair<std::string, Timestamp>> laps_;
};

class MeanLoss {
 public:
  /// `loss` is the mean over `samples` samples.
  void add(const torch::Tensor& loss, int64_t samples) {
    // The sum stays on the device. Without detach() it would keep every step's graph.
    sum_ = sum_ + loss.detach() * samples;
    samples_ += samples;
  }

  double mean() const { return sum_.item<double>() / static_cast<double>(samples_); }

 private:
  torch::Tensor sum_ = torch::zeros({}, torch::kFloat64);
  int64_t samples_ = 0;
};

class EpochTrainer : public Trainer {
 public:
  EpochTrainer(Classifier& model, torch::optim::Optimizer& optimizer, torch::Device device)
      : model_(model), optimizer_(optimizer), device_(device), profiler_(device) {}

  void train_step(const Batch& batch) override {
    optimizer_.zero_grad();
    profiler_.start();
    const auto [images, labels] = to_device(batch);
    profiler_.lap("copy");
    // Gradients add up over backward passes, and each pass frees its own activations.
    for (int64_t first = 0; first < labels.size(0); first += kMicroBatch) {
      const torch::Tensor part = labels.slice(0, first, first + kMicroBatch);
      const torch::Tensor loss =
          F::cross_entropy(model_.forward(images.slice(0, first, first + kMicroBatch)), part);
      profiler_.lap("forward");
      (loss * part.size(0) / labels.size(0)).backward();
      profiler_.lap("backward");
      train_loss_.add(loss, part.size(0));
      profiler_.lap("statistics");
    }
    optimizer_.step();
    profiler_.lap("update");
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
    // An ordinary copy waits for all that the GPU has been given, just as item() does.
    return {batch.images.to(device_, /*non_blocking=*/true),
            batch.labels.to(device_, /*non_blocking=*/true)};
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
