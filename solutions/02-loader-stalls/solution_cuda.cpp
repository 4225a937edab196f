// Lab 02, for a GPU: the workers only read and decode, and whole batches are resized on the device.
#include <future>

#include "lab.hpp"

namespace lab {
namespace {

/// uint8 [frames, height, width, 3]: a quarter of the bytes of floats, and in the decoder's order.
torch::Tensor read_frames(const LoaderOptions& options, c10::ArrayRef<size_t> indices) {
  std::vector<std::future<std::string>> reads;
  for (const size_t index : indices) {
    for (const std::string& file : options.clips[index].frames) {
      reads.push_back(std::async(std::launch::async, read_from_storage, file));
    }
  }
  torch::Tensor frames;
  for (int64_t i = 0; i < std::ssize(reads); ++i) {
    const torch::Tensor frame = decode_jpeg(reads[i].get()).permute({1, 2, 0});
    if (i == 0) {
      // The GPU fetches pinned memory by itself, while other streams compute.
      frames = torch::empty({std::ssize(reads), frame.size(0), frame.size(1), frame.size(2)},
                            frame.options().pinned_memory(options.device.is_cuda()));
    }
    frames[i].copy_(frame);
  }
  return frames;
}

Batch load_batch(const LoaderOptions& options, c10::ArrayRef<size_t> indices) {
  const torch::Tensor bytes = read_frames(options, indices);
  std::vector<int64_t> labels;
  for (const size_t index : indices) labels.push_back(options.clips[index].label);

  const SideStream stream(options.device);
  const torch::Tensor frames = torch::upsample_bilinear2d(
      bytes.to(options.device, /*non_blocking=*/true).permute({0, 3, 1, 2}).to(torch::kFloat32),
      {options.side, options.side}, /*align_corners=*/false);
  Batch batch(frames.div_(255).unflatten(0, {std::ssize(labels), -1}),
              torch::tensor(labels).to(options.device));
  stream.hand_over(batch.data);
  stream.hand_over(batch.target);
  return batch;
}

}  // namespace

std::unique_ptr<Loader> make_loader(const LoaderOptions& options) {
  // Finished batches wait in the device's memory, so only a few are made ahead.
  return make_data_loader(
      options.clips.size(),
      [&](c10::ArrayRef<size_t> indices) { return load_batch(options, indices); },
      torch::data::DataLoaderOptions(options.batch_size)
          .workers(options.workers)
          .max_jobs(options.workers + 3));
}

}  // namespace lab
