// Lab 02: the provided functions, and the interface that your exercise must implement.
#pragma once

#include <torch/torch.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/runtime/gpu_tools.hpp"
#include "harness/runtime/hooks.hpp"

namespace lab {

/// One training sample: one or more video frames, in order, each a JPEG file. All of a loader's
/// clips have the same number of frames, all files have the same width and height, and no file
/// occurs twice.
struct Clip {
  std::vector<std::string> frames;
  int64_t label = 0;
};

/// Returns the contents of `file` from network storage. Any number of threads may call this
/// concurrently. Each call takes the storage's latency, regardless of the number of concurrent
/// calls.
std::string read_from_storage(const std::string& file);

/// Decodes the JPEG in `bytes` to uint8 [3, height, width]. Thread-safe.
torch::Tensor decode_jpeg(const std::string& bytes);

struct LoaderOptions {
  std::vector<Clip> clips;  ///< The clip count is a multiple of batch_size.
  int64_t batch_size = 0;
  int64_t side = 0;     ///< Frames are resized to `side` x `side` pixels.
  int64_t workers = 0;  ///< The `workers` knob. You may use it or choose your own number.
  torch::Device device = torch::kCPU;  ///< The model's device.
};

/// `data` is float [batch, frames, 3, side, side] from 0 to 1, and `target` is int64 [batch].
using Batch = torch::data::Example<>;

/// One epoch of batches.
class Loader {
 public:
  virtual ~Loader() = default;
  /// Returns the next batch, on any device, or std::nullopt once every clip has been returned.
  virtual std::optional<Batch> next() = 0;
};

/// Creates the batch of the clips at `indices`.
using BatchMaker = std::function<Batch(c10::ArrayRef<size_t> indices)>;

/// Returns libtorch's DataLoader over `size` shuffled samples. Each of its worker threads calls
/// `make_batch` for one batch at a time. It is precompiled, because its templates compile slowly.
std::unique_ptr<Loader> make_data_loader(size_t size, BatchMaker make_batch,
                                         const torch::data::DataLoaderOptions& options);

/// You define this. `options` outlives the loader.
std::unique_ptr<Loader> make_loader(const LoaderOptions& options);

}  // namespace lab
