#include "datasets/load.hpp"

#include <algorithm>
#include <functional>

#include "datasets/cifar.hpp"
#include "datasets/generator.hpp"
#include "datasets/idx.hpp"
#include "datasets/image_directory.hpp"
#include "datasets/splits.hpp"
#include "datasets/store.hpp"
#include "platform/error.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"

namespace clinic {
namespace {

using Names = std::vector<fs::path>;

constexpr const char* kFormats =
    "CIFAR-10 binary files, IDX files or a directory of images per class";
constexpr uintmax_t kMaxUnpackedGibibytes = 4;

/// Returns whether `name` is a record file, which contains many images.
bool is_record_file(const fs::path& name) { return is_idx_images(name) || is_cifar_batch(name); }

ptrdiff_t get_depth(const fs::path& name) { return std::distance(name.begin(), name.end()); }

struct FileScan {
  Names records;  ///< The record files at the minimum depth.
  ImageTree images;
  bool has_pickles = false;
  size_t file_count = 0;
  size_t link_count = 0;

  void add(const fs::path& name) {
    ++file_count;
    has_pickles |= is_cifar_pickle(name);
    if (is_image(name)) {
      images.add(name);
    } else if (is_record_file(name)) {
      if (!records.empty() && get_depth(name) < get_depth(records[0])) records.clear();
      if (records.empty() || get_depth(name) == get_depth(records[0])) records.push_back(name);
    }
  }
};

/// Returns one IDX file, or the CIFAR-10 batches of one directory. Prefers the training split.
Names choose_records(Names names, const fs::path& source) {
  std::ranges::sort(names);
  const auto prefer = [&](const auto& is_preferred) {
    if (std::ranges::any_of(names, is_preferred)) std::erase_if(names, std::not_fn(is_preferred));
  };
  prefer([](const fs::path& name) { return is_training_split_name(name.filename()); });
  prefer([](const fs::path& name) { return is_training_split_name(name.parent_path()); });
  prefer(is_idx_images);
  if (names.front().parent_path() != names.back().parent_path()) {
    throw Error("{} contains several data sets, such as {} and {}: pass the directory of one",
                source.string(), names.front().string(), names.back().string());
  }
  if (is_idx_images(names.front())) names.resize(1);
  return names;
}

ImageSet read_records(const fs::path& directory, Names names, const DataRequest& request) {
  for (fs::path& name : names) name = directory / name;
  return is_idx_images(names[0]) ? read_idx(names[0], request) : read_cifar(names, request);
}

ImageSet read_archived_records(const fs::path& archive, const Names& names,
                               const DataRequest& request) {
  const TemporaryDirectory scratch;
  uintmax_t bytes = 0;
  for_each_stored_file(archive, [&](const StoredFile& file) {
    if (std::ranges::count(names, file.name) == 0 && !is_label_file_for(names[0], file.name))
      return;
    const auto read_within_limit = [&](const ByteSink& sink) {
      file.read([&](std::string_view chunk) {
        bytes += chunk.size();
        if (bytes >> 30U >= kMaxUnpackedGibibytes) {
          throw Error(
              "{} exceeds the {} GiB limit when unpacked: unpack it, and pass the directory",
              archive.string(), kMaxUnpackedGibibytes);
        }
        sink(chunk);
      });
    };
    StoredFile{file.name, read_within_limit}.copy_into(scratch.path());
  });
  try {
    return read_records(scratch.path(), names, request);
  } catch (const Error& error) {
    throw Error("{}", replace_all(error.what(), scratch.path(), archive));
  }
}

ImageSet load_path(const fs::path& path, const DataRequest& request) {
  const bool is_directory = fs::is_directory(path);
  if (!is_directory && is_record_file(path)) return read_records({}, {path}, request);
  FileScan scan{.has_pickles = !is_directory && is_cifar_pickle(path)};
  if (!scan.has_pickles) {
    for_each_stored_file(
        path, [&](const StoredFile& file) { scan.add(file.name); },
        [&](const fs::path& /*link*/) { ++scan.link_count; });
  }
  // If there are class directories, a nested file that is named like a record file is a
  // coincidence.
  if (!scan.records.empty() &&
      (scan.images.directories.size() < 2 || get_depth(scan.records[0]) == 1)) {
    const Names names = choose_records(scan.records, path);
    return is_directory ? read_records(path, names, request)
                        : read_archived_records(path, names, request);
  }
  if (scan.has_pickles) {
    throw Error(
        "{} is CIFAR-10's Python edition, which is pickled. The kit reads the binary edition, "
        "cifar-10-binary.tar.gz: ./clinic data fetch cifar-10",
        path.string());
  }
  if (scan.images.image_count == 0) throw Error("{} is not {}", path.string(), kFormats);
  ImageSet set = read_image_directory(path, scan.images, request);
  set.inventory.link_count = scan.link_count;
  set.inventory.other_file_count = scan.file_count - scan.images.image_count;
  return set;
}

}  // namespace

ImageSet load_dataset(const std::string& dataset, const DataRequest& request) {
  if (dataset == kGeneratedDataset) return generate_images(request);
  if (fs::exists(dataset)) return load_path(dataset, request);
  const PublicDataset* known = find_public_dataset(dataset);
  if (known == nullptr) {
    throw Error("no data set at {}: give a path, or a name from ./clinic data list", dataset);
  }
  const auto directory = DataStore().find(*known);
  if (!directory) throw Error("{0} is not here yet: ./clinic data fetch {0}", known->name);
  return load_path(*directory, request);
}

Verification verify_dataset(const std::string& path) {
  Verification result;
  if (fs::is_directory(path) || !(is_record_file(path) || is_cifar_pickle(path))) {
    result.errors = find_corrupt_images(path);
  }
  try {
    // The record readers validate the whole file even when they sample one image.
    if (result.errors.empty())
      result.inventory = load_path(path, {.count = 1, .side = 1}).inventory;
  } catch (const Error& error) {
    result.errors.emplace_back(error.what());
  }
  return result;
}

}  // namespace clinic
