#include "datasets/image_directory.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <queue>
#include <ranges>

#include "datasets/codec.hpp"
#include "datasets/splits.hpp"
#include "platform/error.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"
#include "platform/sha256.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxFileMebibytes = 256;

Image read_image(const fs::path& source, const StoredFile& file, int side) {
  try {
    return decode_image(read_all_bytes(file.read, kMaxFileMebibytes), side);
  } catch (const Error& error) {
    throw Error("cannot decode {}: {}", (source / file.name).string(), error.what());
  }
}

std::vector<std::string> get_subdirectory_names(const ImageTree& tree) {
  const auto names = std::views::keys(tree.directories);
  return {names.begin(), names.end()};
}

bool has_held_out_split(const ImageTree& tree) {
  return std::ranges::any_of(get_subdirectory_names(tree), is_held_out_split_name);
}

/// Returns the subdirectories that may be training splits. A class may also be named "train".
std::vector<std::string> find_training_splits(const ImageTree& tree) {
  std::vector<std::string> names = get_subdirectory_names(tree);
  const bool is_pair = has_held_out_split(tree) && names.size() <= 3;
  std::erase_if(names, [&](const std::string& name) {
    return !is_training_split_name(name) ||
           (!is_pair && tree.directories.at(name).directories.size() < 2);
  });
  return names;
}

/// Returns whether all subdirectories have identically named subdirectories, so that either level
/// could be the classes.
bool has_identical_subtrees(const ImageTree& tree) {
  const std::vector<std::string> first = get_subdirectory_names(tree.directories.begin()->second);
  return first.size() > 1 && std::ranges::all_of(tree.directories, [&](const auto& directory) {
           return get_subdirectory_names(directory.second) == first;
         });
}

struct ClassLayout {
  fs::path root;
  std::vector<std::string> names;
  const ImageTree* tree;
};

ClassLayout find_classes(const fs::path& source, const ImageTree& tree, const fs::path& root) {
  const std::vector<std::string> names = get_subdirectory_names(tree);
  const std::vector<std::string> next = names.size() == 1 ? names : find_training_splits(tree);
  // Without a held-out split next to it, train/ may be a class whose subdirectories are subclasses.
  if (next.size() == 1 && (names.size() == 1 || has_held_out_split(tree)))
    return find_classes(source, tree.directories.at(next[0]), root / next[0]);

  const std::string directory_name = source / root;
  if (names.empty() || names.size() > kMaxClasses) {
    throw Error(
        "{} has images in {} subdirectories, and the labs need one for each of 2 to {} "
        "classes",
        directory_name, names.size(), kMaxClasses);
  }
  // The direct subdirectories of a training split are always the classes.
  const bool is_split = is_training_split_name((source / root / "").parent_path().filename());
  if (!next.empty() || (has_identical_subtrees(tree) && !is_split) ||
      std::ranges::all_of(names, is_held_out_split_name)) {
    throw Error(
        "cannot determine which directories in {} are the classes: it has {}. Pass the directory "
        "that has one subdirectory per class, or rename any class that is named like a split",
        directory_name, fmt::join(names | std::views::take(5), ", "));
  }
  return {root, names, &tree};
}

struct SampledFile {
  std::string hash;
  std::string name;
  size_t label;

  auto operator<=>(const SampledFile&) const = default;
};

/// Bottom-k sampling: keeps the `request.count` images with the lowest hash of seed and name.
/// Memory use is independent of the data set's size, and the result of file order and container
/// format.
std::vector<SampledFile> sample_image_files(const fs::path& source, const ClassLayout& classes,
                                            const DataRequest& request) {
  std::priority_queue<SampledFile> lowest;
  size_t available = 0;
  for_each_stored_file(source, [&](const StoredFile& file) {
    const fs::path relative_path = file.name.lexically_relative(classes.root);
    if (!is_image(relative_path)) return;
    const auto in_class = std::ranges::find(classes.names, relative_path.begin()->native());
    if (in_class == classes.names.end()) return;
    ++available;
    lowest.push({sha256(fmt::format("{} {}", request.seed, relative_path.string())), file.name,
                 static_cast<size_t>(in_class - classes.names.begin())});
    if (lowest.size() > request.count) lowest.pop();
  });
  require_image_count(request, available, source / classes.root);
  std::vector<SampledFile> samples;
  for (; !lowest.empty(); lowest.pop()) samples.push_back(lowest.top());
  return samples;
}

}  // namespace

bool is_image(const fs::path& name) {
  // The extensions that torchvision's ImageFolder accepts, plus .jfif.
  constexpr std::array<std::string_view, 10> kExtensions = {
      ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".ppm", ".pgm"};
  return std::ranges::count(kExtensions, to_lower_case(name.extension())) > 0;
}

void ImageTree::add(const fs::path& image_name) {
  ImageTree* directory = this;
  ++image_count;
  for (const fs::path& part : image_name.parent_path())
    ++(directory = &directory->directories[part])->image_count;
}

ImageSet read_image_directory(const fs::path& source, const ImageTree& tree,
                              const DataRequest& request) {
  const ClassLayout classes = find_classes(source, tree, {});
  const std::vector<SampledFile> samples = sample_image_files(source, classes, request);
  // A tar file may contain duplicate names.
  std::multimap<std::string_view, size_t> output_indices;
  for (size_t output_index = 0; output_index < samples.size(); ++output_index)
    output_indices.emplace(samples[output_index].name, output_index);

  ImageSet set(request.count, request.side);
  set.inventory = {
      .class_count = classes.names.size(), .split = classes.root, .class_names = classes.names};
  for (const auto& [name, class_tree] : classes.tree->directories)
    set.inventory.image_count += class_tree.image_count;
  set.inventory.unused_image_count = tree.image_count - set.inventory.image_count;
  for_each_stored_file(source, [&](const StoredFile& file) {
    if (const auto entry = output_indices.extract(file.name.native())) {
      set.set_image(entry.mapped(), read_image(source, file, request.side),
                    samples[entry.mapped()].label);
    }
  });
  if (!output_indices.empty()) throw Error("{} changed while it was being read", source.string());
  return set;
}

std::vector<std::string> find_corrupt_images(const fs::path& source) {
  std::vector<std::string> errors;
  for_each_stored_file(source, [&](const StoredFile& file) {
    try {
      if (is_image(file.name)) read_image(source, file, 1);
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  });
  std::ranges::sort(errors);
  return errors;
}

}  // namespace clinic
