// Lab 09: sums up a validation set's predictions, for a dashboard.
#include "lab.hpp"

namespace lab {

Metrics summarise(const Predictions& predictions) {
  const auto& [images, labels, scores] = predictions;
  const int64_t classes = scores.size(1);
  torch::Tensor confusion = torch::zeros({classes, classes}, labels.options());
  torch::Tensor mistakes = images.slice(0, 0, 0);
  for (int64_t i = 0; i < labels.size(0); ++i) {
    const auto label = labels[i].item<int64_t>();
    const auto guess = scores[i].argmax().item<int64_t>();
    confusion[label][guess] += 1;
    if (guess != label) mistakes = torch::cat({mistakes, images[i].unsqueeze(0)});
  }
  return {confusion, mistakes};
}

}  // namespace lab
