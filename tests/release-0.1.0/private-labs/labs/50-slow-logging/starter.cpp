// Lab 50: prepares a batch of images for a classifier.
#include "lab.hpp"

namespace lab {

torch::Tensor centre_rows(const torch::Tensor& images) {
  std::vector<torch::Tensor> rows;
  for (const torch::Tensor& row : images.flatten(0, 2).unbind()) rows.push_back(row - row.mean());
  return torch::stack(rows).view_as(images);
}

}  // namespace lab
