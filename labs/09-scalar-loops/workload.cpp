// Lab 09: the predictions, the loop and the contract trial.
#include "workload.hpp"

#include "lab.hpp"

namespace clinic::workload {
namespace {

/// Returns the sample count of each step: one warm-up set, kSmallSteps small sets and two large
/// sets. If the knob `ramp` is positive, it returns that many linearly increasing counts instead.
std::vector<int64_t> make_size_schedule(const Setup& setup) {
  const int64_t max_size = setup.knob("samples");
  const int64_t ramp_step_count = setup.knob("ramp");
  std::vector<int64_t> sizes;
  for (int64_t ramp_step = 1; ramp_step <= ramp_step_count; ++ramp_step)
    sizes.push_back(std::max<int64_t>(max_size * ramp_step / ramp_step_count, 1));
  if (ramp_step_count > 0) return sizes;
  sizes.assign(1 + kSmallSteps, std::max<int64_t>(max_size / kSizeRatio, 1));
  sizes.insert(sizes.end(), 2, max_size);
  return sizes;
}

int64_t count_steps(const Setup& setup) { return std::ssize(make_size_schedule(setup)); }

/// Simulates a model early in training, with an accuracy of about 50%.
lab::Predictions make_predictions(const Setup& setup, const LabelledImages& data, int64_t size) {
  const torch::Tensor indices = torch::randint(data.labels.numel(), {size}, torch::kInt64);
  const torch::Tensor labels = data.labels.index_select(0, indices);
  const torch::Tensor predicted_labels =
      labels.where(torch::rand(size) < 0.45, torch::randint_like(labels, data.classes));
  const torch::Tensor scores =
      torch::rand({size, data.classes}) + 2 * torch::one_hot(predicted_labels, data.classes);
  return {data.images.index_select(0, indices).to(setup.device()), labels.to(setup.device()),
          scores.to(setup.device())};
}

/// Returns a checksum of each image's pixels. It uses integers, so the comparison is exact.
torch::Tensor compute_checksums(const torch::Tensor& images) {
  const torch::Tensor pixels = images.cpu().flatten(1).to(torch::kInt32);
  return pixels.mul_(torch::arange(pixels.size(1), torch::kInt32) % 13 + 1)
      .sum(1, false, torch::kInt32);
}

void train(const Setup& setup, Run& run) {
  const LabelledImages data = setup.data();
  setup.seed_torch();
  std::vector<lab::Predictions> validation_sets;
  for (const int64_t size : make_size_schedule(setup))
    validation_sets.push_back(make_predictions(setup, data, size));

  std::vector<lab::Metrics> results;
  run.each_step({{0, "warm-up"}, {1, "small"}, {1 + kSmallSteps, "large"}},
                [&](int64_t step) { results.push_back(lab::summarise(validation_sets[step])); });
  run.phase(kShutDownPhase);
  for (const lab::Metrics& metrics : results) {
    run.save("confusion matrices", {metrics.confusion});
    run.save("fingerprints of the mistakes", {compute_checksums(metrics.mistakes)});
  }
}

struct PredictionsCase {
  const char* description;
  int64_t sample_count;
  int64_t class_count;
  int64_t present_class_count;  ///< Labels and predictions are less than this.
  double accuracy;
  bool is_strided = false;
  double score_scale = 1;
};

void check_contract(const Setup& /*setup*/, Contract& contract) {
  for (const PredictionsCase& input : std::array<PredictionsCase, 9>{
           {{"1 misclassified sample", 1, 2, 2, 0},
            {"1 correctly classified sample", 1, 2, 2, 1},
            {"3 samples, with the last of 4 classes absent", 3, 4, 3, 0.5},
            {"7 non-contiguous samples", 7, 3, 3, 0.3, true},
            {"13 correctly classified samples", 13, 5, 5, 1},
            {"17 samples with tiny scores", 17, 3, 3, 0.5, false, 1e-9},
            {"19 samples with huge scores", 19, 3, 3, 0.5, false, 1e9},
            {"37 samples of 300 classes", 37, 300, 300, 0.5},
            {"1031 samples", 1031, 3, 3, 0.7}}}) {
    contract.begin_case(input.description);
    const int64_t count = input.sample_count;
    const torch::Tensor labels = torch::randint(input.present_class_count, {count}, torch::kInt64);
    const torch::Tensor offsets =
        torch::randint(1, input.present_class_count, {count}, torch::kInt64);
    // The number of misclassified samples does not depend on the seed.
    const torch::Tensor is_correct =
        torch::randperm(count, torch::kInt64) + 0.5 < input.accuracy * static_cast<double>(count);
    const torch::Tensor predicted_labels =
        labels.where(is_correct, (labels + offsets) % input.present_class_count);
    // Scores are logits, so even the highest may be negative.
    const torch::Tensor scores = torch::rand({count, input.class_count}) +
                                 2 * torch::one_hot(predicted_labels, input.class_count) - 4;
    const auto apply_layout = [&](const torch::Tensor& x) {
      return input.is_strided ? make_non_contiguous(x) : x;
    };
    const torch::Tensor images = torch::randint(256, {count, kChannels, 5, 5}, torch::kUInt8);
    const lab::Metrics metrics = lab::summarise(
        {apply_layout(images), apply_layout(labels), apply_layout(scores * input.score_scale)});
    contract.expect_same("confusion", metrics.confusion);
    contract.expect_same("mistakes", metrics.mistakes);
  }
}

}  // namespace
}  // namespace clinic::workload

namespace clinic {

Workload define_workload() {
  return {.steps = workload::count_steps,
          .train = workload::train,
          .trials = {{"compare", workload::evaluate_compare_trial},
                     {"timing", workload::evaluate_compare_trial},
                     {"observe", workload::evaluate_observe_trial}},
          .contract = workload::check_contract};
}

}  // namespace clinic
