// Lab 12, beyond the four cures: no autograd and no optimizer, and one kernel for validating.
#include <cstring>
#include <numbers>

#include "lab.hpp"

namespace lab {
namespace {

using Layer = torch::nn::LinearImpl;

std::vector<const Layer*> linear_layers(const torch::nn::Sequential& vision) {
  std::vector<const Layer*> layers;
  for (const torch::nn::AnyModule& each : *vision) {
    if (const Layer* layer = each.ptr()->as<Layer>()) layers.push_back(layer);
  }
  return layers;
}

constexpr int64_t kWidth = 32;
/// All outputs of a layer for one photo, which the compiler keeps in vector registers.
using Row [[gnu::vector_size(kWidth * sizeof(float))]] = float;
using RowBits [[gnu::vector_size(sizeof(Row))]] = uint32_t;
/// So many photos share each load of weights, and their sums do not wait for each other.
constexpr int64_t kPhotos = 4;
using Block = std::array<float, kPhotos * kWidth>;

/// A Row for each input, and then one for the bias.
std::vector<float> pack(const Layer& layer) {
  const auto weight = layer.weight.accessor<float, 2>();
  const auto bias = layer.bias.accessor<float, 1>();
  std::vector<float> packed((weight.size(1) + 1) * kWidth);
  for (int64_t out = 0; out < weight.size(0); ++out) {
    for (int64_t in = 0; in < weight.size(1); ++in) packed[in * kWidth + out] = weight[out][in];
    packed[weight.size(1) * kWidth + out] = bias[out];
  }
  return packed;
}

/// x / (1 + exp(-x)), to six digits. The exponential is 2^n times a short series in what is left.
[[gnu::always_inline]] inline void apply_silu(Row& x) {
  constexpr float kRounder = 0x1.8p23F;  // A sum with this has n in its lowest bits.
  const Row most = Row{} + 80;
  const Row power = x > most ? -most : (x < -most ? most : -x);
  const Row rounded = power * std::numbers::log2e_v<float> + kRounder;
  const Row rest = power - (rounded - kRounder) * std::numbers::ln2_v<float>;
  Row series = Row{} + 1.0F / 720;
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = series * rest + term;
  x /= 1 + (Row)((RowBits)series + ((RowBits)rounded << 23U));
}

/// A packed layer on kPhotos consecutive inputs, which may be in `out`.
#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#endif
void apply_layer(const std::vector<float>& layer, const float* x, bool with_silu, Block& out) {
  const int64_t inputs = std::ssize(layer) / kWidth - 1;
  std::array<Row, kPhotos> sums;
  for (Row& sum : sums) std::memcpy(&sum, &layer[inputs * kWidth], sizeof sum);
  for (int64_t in = 0; in < inputs; ++in) {
    Row weights;
    std::memcpy(&weights, &layer[in * kWidth], sizeof weights);
    for (int64_t photo = 0; photo < kPhotos; ++photo)
      sums[photo] += x[photo * inputs + in] * weights;
  }
  for (Row& sum : sums) {
    if (with_silu) apply_silu(sum);
  }
  std::memcpy(out.data(), sums.data(), sizeof sums);
}

/// Takes SGD's step on a linear layer, from its input and the gradient of its output.
void descend(const Layer& layer, const torch::Tensor& input, const torch::Tensor& gradient,
             double rate) {
  layer.weight.addmm_(gradient.t(), input, 1, -rate);
  layer.bias.sub_(gradient.sum(0), rate);
}

}  // namespace

Photos load(const Photos& collection, const torch::Tensor& indices) {
  const c10::InferenceMode no_autograd;
  return {collection.images.index_select(0, indices).to(torch::kFloat32).div_(127.5).sub_(1),
          collection.photographers.index_select(0, indices),
          collection.labels.index_select(0, indices)};
}

// In so small a model, recording and walking the graph costs more than the arithmetic.
void learn(Model& model, torch::optim::Optimizer& optimizer, const Photos& batch) {
  const c10::InferenceMode no_autograd;
  const double rate = optimizer.param_groups()[0].options().get_lr();
  const std::vector<const Layer*> layers = linear_layers(model.vision);
  std::vector<torch::Tensor> inputs = {batch.images.flatten(1)};
  std::vector<torch::Tensor> sums;
  for (const Layer* layer : layers) {
    sums.push_back(torch::linear(inputs.back(), layer->weight, layer->bias));
    inputs.push_back(torch::silu(sums.back()));
  }
  const torch::Tensor features =
      inputs.back().add_(model.habits.index_select(0, batch.photographers));

  // Cross-entropy's gradient is the probabilities, less 1 at the label, over the batch size.
  const torch::Tensor errors =
      model.head(features).softmax(1).scatter_(1, batch.labels.unsqueeze(1), -1, "add");
  const double step = rate / static_cast<double>(errors.size(0));
  torch::Tensor gradient = errors.mm(model.head->weight);
  descend(*model.head, features, errors, step);
  model.habits.index_add_(0, batch.photographers, gradient, -step);
  for (size_t i = layers.size(); i-- > 0;) {
    const torch::Tensor of_sum = torch::silu_backward(gradient, sums[i]);
    if (i > 0) gradient = of_sum.mm(layers[i]->weight);
    descend(*layers[i], inputs[i], of_sum, step);
  }
}

// A library takes longer to choose a kernel and to store each layer's result than so narrow a model
// needs for its arithmetic. This takes a few photos at a time through all of it.
torch::Tensor validate(Model& model, const Photos& held_out) {
  const c10::InferenceMode no_autograd;
  const torch::Tensor images = held_out.images.flatten(1).contiguous();
  const torch::Tensor habits = model.habits.index_select(0, held_out.photographers);
  const int64_t count = images.size(0);
  const int64_t classes = model.head->bias.size(0);
  if (!images.is_cpu() || count % kPhotos != 0 || classes > kWidth)
    return model.head(model.vision->forward(images) + habits);

  std::vector<std::vector<float>> vision;
  for (const Layer* layer : linear_layers(model.vision)) vision.push_back(pack(*layer));
  const std::vector<float> head = pack(*model.head);
  torch::Tensor logits = torch::empty({count, classes});
  const auto pixels = images.accessor<float, 2>();
  const auto habit = habits.accessor<float, 2>();
  auto result = logits.accessor<float, 2>();
  for (int64_t first = 0; first < count; first += kPhotos) {
    Block block;
    const float* x = pixels[first].data();
    for (const std::vector<float>& layer : vision) {
      apply_layer(layer, x, /*with_silu=*/true, block);
      x = block.data();
    }
    std::transform(block.begin(), block.end(), habit[first].data(), block.begin(), std::plus());
    apply_layer(head, x, /*with_silu=*/false, block);
    for (int64_t photo = 0; photo < kPhotos; ++photo)
      std::copy_n(&block[photo * kWidth], classes, result[first + photo].data());
  }
  return logits;
}

torch::Tensor log_weights(const Model& model, int64_t bins) {
  const c10::InferenceMode no_autograd;
  const torch::Tensor weights = torch::nn::utils::parameters_to_vector(model.vision->parameters());
  weights.add_(0.125).mul_(4 * bins).clamp_(0, bins - 1);
  return weights.to(torch::kInt32).bincount({}, bins);
}

}  // namespace lab
