// Lab 02: loads clips of JPEG frames for a video classifier.
#include <future>
#include <map>

#include "lab.hpp"

namespace lab {
namespace {

torch::Tensor prepare_frame(const std::string& jpeg, int64_t side) {
  const torch::Tensor image = decode_jpeg(jpeg).to(torch::kFloat32).div(255).unsqueeze(0);
  return torch::upsample_bilinear2d(image, {side, side}, /*align_corners=*/false).squeeze(0);
}

Batch load_batch(const LoaderOptions& options, c10::ArrayRef<size_t> indices) {
  // Start all of the batch's reads before waiting for any, so that their latencies overlap.
  std::map<std::string, std::future<std::string>> reads;
  for (const size_t index : indices) {
    for (const std::string& file : options.clips[index].frames) {
      reads[file] = std::async(std::launch::async, read_from_storage, file);
    }
  }

  std::vector<torch::Tensor> clips;
  std::vector<int64_t> labels;
  for (const size_t index : indices) {
    std::vector<torch::Tensor> frames;
    for (const std::string& file : options.clips[index].frames) {
      frames.push_back(prepare_frame(reads[file].get(), options.side));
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
