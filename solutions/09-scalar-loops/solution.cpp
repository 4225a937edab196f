// Lab 09: sums up a validation set's predictions, for a dashboard.
#include "lab.hpp"

namespace lab {

Metrics summarise(const Predictions& predictions) {
  const auto& [images, labels, scores] = predictions;
  const int64_t classes = scores.size(1);
  const torch::Tensor guesses = scores.argmax(1);
  // Each pair of label and guess has a number of its own, so counting pairs is counting numbers.
  const torch::Tensor counts = (labels * classes + guesses).bincount({}, classes * classes);
  const torch::Tensor wrong = guesses.ne(labels).nonzero().flatten();
  return {counts.view({classes, classes}), images.index_select(0, wrong)};
}

}  // namespace lab
