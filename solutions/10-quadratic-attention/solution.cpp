// Lab 10: the attention of a model that predicts each pixel from those before it.
#include "lab.hpp"

namespace lab {
namespace {

/// [batch, length, width] to [batch, heads, length, width / heads]. The fused kernels take only
/// four dimensions; with three, libtorch falls back to the whole matrix without a word.
torch::Tensor split_heads(const torch::Tensor& x, int64_t heads) {
  return x.unflatten(2, {heads, -1}).transpose(1, 2);
}

torch::Tensor join_heads(const torch::Tensor& x) { return x.transpose(1, 2).flatten(2); }

}  // namespace

torch::Tensor attend(const torch::Tensor& queries, const torch::Tensor& keys,
                     const torch::Tensor& values, int64_t heads) {
  const torch::Tensor q = split_heads(queries, heads);
  const torch::Tensor k = split_heads(keys, heads);
  const torch::Tensor v = split_heads(values, heads);
  return join_heads(torch::scaled_dot_product_attention(q, k, v, /*attn_mask=*/{}, /*dropout_p=*/0,
                                                        /*is_causal=*/true));
}

}  // namespace lab
