// Lab 50: prepares a batch of images for a classifier.
#include "lab.hpp"

namespace lab {

torch::Tensor centre_rows(const torch::Tensor& images) {
  return images - images.mean(3, /*keepdim=*/true);
}

}  // namespace lab
