// Lab 11: trains a classifier on bags of tokens from a large vocabulary.
#include "lab.hpp"

namespace lab {

namespace F = torch::nn::functional;

void train_step(BagModel& model, torch::optim::Optimizer& optimizer, const torch::Tensor& tokens,
                const torch::Tensor& labels) {
  // The gradient is then only the rows that were used, and the optimizer touches no others.
  const torch::Tensor embedded =
      F::embedding(tokens, model.table, F::EmbeddingFuncOptions().sparse(true));
  const torch::Tensor loss = F::cross_entropy(model.head(embedded.mean(1)), labels);
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}

}  // namespace lab
