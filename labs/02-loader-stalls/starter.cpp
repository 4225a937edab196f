// Lab 02: loads clips of JPEG frames for a video classifier.
#include "lab.hpp"

namespace lab {
namespace {

torch::Tensor prepare_frame(const std::string& jpeg, int64_t side) {
  const torch::Tensor image = decode_jpeg(jpeg).to(torch::kFloat32).div(255).unsqueeze(0);
  return torch::upsample_bilinear2d(image, {side, side}, /*align_corners=*/false).squeeze(0);
}

Batch load_batch(const LoaderOptions& options, c10::ArrayRef<size_t> indices) {
  std::vector<torch::Tensor> clips;
  std::vector<int64_t> labels;
  for (const size_t index : indices) {
    std::vector<torch::Tensor> frames;
    for (const std::string& file : options.clips[index].frames) {
      frames.push_back(prepare_frame(read_from_storage(file), options.side));
    }
    clips.push_back(torch::stack(frames));
    labels.push_back(options.clips[index].label);
  }
  return {torch::stack(clips), torch::tensor(labels)};
}

}  // namespace

std::unique_ptr<Loader> make_loader(const LoaderOptions& options) {
  return make_data_loader(
      options.clips.size(),
      [&](c10::ArrayRef<size_t> indices) { return load_batch(options, indices); },
      torch::data::DataLoaderOptions(options.batch_size).workers(options.workers));
}

}  // namespace lab
