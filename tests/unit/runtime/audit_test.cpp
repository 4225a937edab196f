// Evidence, training state, and the measure behind the gradient audit.
#include <torch/torch.h>

#include "harness/runtime/gradient_audit.hpp"
#include "harness/runtime/training_state.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

TEST(Evidence, StoresValuesInIndexOrderAndRejectsSizeMismatch) {
  const TemporaryDirectory directory;
  const Evidence evidence(directory.path());
  const torch::Tensor images = torch::rand({2, 3, 4, 4});
  evidence.append("a", {images.contiguous(torch::MemoryFormat::ChannelsLast)});
  evidence.append("a", {torch::tensor({7})});
  const Tensors loaded = {torch::empty_like(images), torch::empty(1)};
  evidence.load_into("a", loaded);
  EXPECT_TRUE(loaded[0].equal(images));
  EXPECT_EQ(loaded[1].item<float>(), 7);
  evidence.append("b", {images.contiguous(torch::MemoryFormat::ChannelsLast), torch::tensor({7})});
  EXPECT_TRUE(evidence.load("b").equal(evidence.load("a")));
  EXPECT_THROW(evidence.load_into("a", {loaded[0]}), BadEvidence);
  EXPECT_THROW(evidence.load_into("absent", loaded), BadEvidence);
}

template <typename Optimizer, typename Options>
void expect_exact_resume(const Options& options) {
  const torch::Tensor inputs = torch::rand({8, 4});
  const auto step = [&](torch::nn::Linear& model, Optimizer& optimizer) {
    optimizer.zero_grad();
    model(inputs).pow(2).sum().backward();
    optimizer.step();
  };
  torch::nn::Linear original(4, 2);
  torch::nn::Linear copy(4, 2);
  Optimizer original_optimizer(original->parameters(), options);
  Optimizer copy_optimizer(copy->parameters(), options);
  for (int i = 0; i < 3; ++i) step(original, original_optimizer);

  const TemporaryDirectory directory;
  const Evidence evidence(directory.path());
  evidence.append("state", TrainingState{*original, original_optimizer}.tensors());
  TrainingState{*copy, copy_optimizer}.restore(evidence, "state", 3);
  step(original, original_optimizer);
  step(copy, copy_optimizer);
  EXPECT_TRUE(flatten(weights_of(*copy)).equal(flatten(weights_of(*original))));
}

TEST(TrainingState, RestoredStateReproducesNextStep) {
  expect_exact_resume<torch::optim::Adam>(torch::optim::AdamOptions(0.1));
  expect_exact_resume<torch::optim::AdamW>(torch::optim::AdamWOptions(0.1));
  expect_exact_resume<torch::optim::SGD>(torch::optim::SGDOptions(0.01).momentum(0.9));
}

TEST(GradientMismatch, DependsOnGradientButNotLearningRateOrMomentum) {
  torch::manual_seed(1);
  const auto random = [] { return torch::randn(1000, torch::kFloat64); };
  const torch::Tensor earlier = random();
  const torch::Tensor before = earlier + 0.01 * random();
  const torch::Tensor gradient = random();
  const auto mismatch = [&](double momentum, const torch::Tensor& descent) {
    return gradient_mismatch(
        {earlier, before, before + momentum * (before - earlier) - descent, gradient},
        gradient.norm().item<double>());
  };
  EXPECT_LT(mismatch(0.9, 0.003 * gradient), 1e-5);
  EXPECT_LT(mismatch(0, 0.5 * gradient), 1e-5);
  EXPECT_LT(mismatch(0.9, 0.003 * (gradient + 0.1 * before)), 1e-5) << "Weight decay is allowed";
  EXPECT_NEAR(mismatch(0.9, 0.01 * (gradient + random())), 1, 0.2);
  EXPECT_GT(mismatch(0.9, -0.01 * gradient + 0.001 * random()), 10);
  EXPECT_GT(mismatch(0.9, 0 * gradient), 0.9) << "A momentum-only update must be rejected";
}

}  // namespace
}  // namespace clinic
