// Lab 10: the attention of a model that predicts each pixel from those before it.
#include "lab.hpp"

namespace lab {
namespace {

/// [batch, length, width] to [batch * heads, length, width / heads].
torch::Tensor split_heads(const torch::Tensor& x, int64_t heads) {
  return x.unflatten(2, {heads, -1}).transpose(1, 2).flatten(0, 1);
}

torch::Tensor join_heads(const torch::Tensor& x, int64_t heads) {
  return x.unflatten(0, {-1, heads}).transpose(1, 2).flatten(2);
}

}  // namespace

torch::Tensor attend(const torch::Tensor& queries, const torch::Tensor& keys,
                     const torch::Tensor& values, int64_t heads) {
  const torch::Tensor q = split_heads(queries, heads);
  const torch::Tensor k = split_heads(keys, heads);
  const torch::Tensor v = split_heads(values, heads);
  const torch::Tensor scores = q.matmul(k.transpose(1, 2)) / std::sqrt(q.size(2));
  const torch::Tensor future =
      torch::ones({q.size(1), q.size(1)}, q.options().dtype(torch::kBool)).triu(1);
  const torch::Tensor weights = scores.masked_fill(future, -INFINITY).softmax(2);
  return join_heads(weights.matmul(v), heads);
}

}  // namespace lab
