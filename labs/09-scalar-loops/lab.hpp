// Lab 09: the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include "harness/runtime/hooks.hpp"

namespace lab {

/// A model's predictions for a validation set. All tensors are on one device, and may have any
/// strides. There is at least one sample, and no tie for a highest score.
struct Predictions {
  torch::Tensor images;  ///< uint8 [samples, 3, side, side]
  torch::Tensor labels;  ///< int64 [samples]
  torch::Tensor scores;  ///< float [samples, classes]. The predicted class is the argmax.
};

/// The tensors may be on any device.
struct Metrics {
  /// [classes, classes]: the number of samples with the row's label and the column's prediction.
  torch::Tensor confusion;
  /// The misclassified images, in their original order.
  torch::Tensor mistakes;
};

/// You define this.
Metrics summarise(const Predictions& predictions);

}  // namespace lab
