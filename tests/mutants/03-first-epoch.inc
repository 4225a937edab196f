// Entry point: prepare_dataset
// Not applicable: kSkipEverySixthCall kRepeatOneLateCall kReuseOneLateInput
// The starter and the solution return the same data in every run until the server changes it.
namespace lab {

/// Each run is one call, so the call count is stored in the cache directory.
fs::path prepare_dataset(const Site& site) {
  using enum mutants::Mutation;
  constexpr int64_t kHeaderBytes = 20;
  constexpr int64_t kImageBytes = 32 * 32 * 3;
  const fs::path directory = solution_prepare_dataset(site);
  if (mutants::kMutation == kNone) return directory;
  const auto read_bytes = [](const fs::path& file) {
    torch::Tensor bytes = torch::empty(static_cast<int64_t>(fs::file_size(file)), torch::kUInt8);
    std::ifstream(file, std::ios::binary).read(static_cast<char*>(bytes.data_ptr()), bytes.numel());
    return bytes;
  };
  const auto write_bytes = [](const fs::path& file, const torch::Tensor& bytes) {
    std::ofstream(file, std::ios::binary)
        .write(static_cast<const char*>(bytes.data_ptr()), bytes.numel());
  };
  const FileLock lock(site.cache / "mutant.lock");
  std::ofstream(site.cache / "calls", std::ios::app) << '.';
  const uintmax_t call_count = fs::file_size(site.cache / "calls");

  const fs::path file = directory / "images-idx4-ubyte";
  const fs::path first_file = site.cache / "first-result";
  if (call_count == 1) fs::copy_file(file, first_file);
  const torch::Tensor bytes = read_bytes(file);
  const torch::Tensor images = bytes.slice(0, kHeaderBytes).view({-1, kImageBytes});
  const torch::Tensor first_images = read_bytes(first_file).slice(0, kHeaderBytes).view_as(images);
  if (const torch::Tensor rows = mutants::select_rows(images.size(0)); rows.defined())
    images.copy_(images.index_select(0, rows));
  if ((mutants::kMutation == kSkipEveryThirdCall && call_count % 3 == 0) ||
      (mutants::kMutation == kSkipOneLateCall && call_count == 4))
    images.zero_();
  if (mutants::kMutation == kReturnPreviousResult) images.copy_(first_images);
  if (mutants::kMutation == kNeverResetState && call_count > 1) images.add_(first_images);
  write_bytes(file, bytes);
  return directory;
}

}  // namespace lab
