#include "platform/file_tree.hpp"

#include <algorithm>

#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"

namespace clinic {
namespace {

constexpr size_t kMaxFiles = 10'000'000;
constexpr int kMaxDepth = 16;

void for_each_file_under(const fs::path& root, const fs::path& relative_path,
                         const FileVisitor& visit) {
  if (std::distance(relative_path.begin(), relative_path.end()) > kMaxDepth) {
    throw Error("{} exceeds the depth limit of {} directories; check for a symlink loop",
                (root / relative_path).string(), kMaxDepth);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(root / relative_path)) {
    throw_if_interrupted();
    const fs::path name = entry.path().filename();
    if (is_ignored_name(name)) continue;
    if (entry.is_directory()) {
      for_each_file_under(root, relative_path / name, visit);
    } else if (entry.is_regular_file()) {
      visit({relative_path / name,
             [&](const ByteSink& sink) { read_in_chunks(entry.path(), sink); }});
    }
  }
}

}  // namespace

bool is_ignored_name(const fs::path& name) {
  return name.native().starts_with('.') || name == "__MACOSX" || name == "lost+found";
}

void for_each_stored_file(const fs::path& directory_or_archive, const FileVisitor& visit,
                          const NameVisitor& on_link) {
  size_t count = 0;
  const auto visit_selected = [&](const StoredFile& file) {
    if (++count > kMaxFiles) {
      throw Error("{} exceeds the limit of {} files", directory_or_archive.string(), kMaxFiles);
    }
    if (std::distance(file.name.begin(), file.name.end()) > kMaxDepth + 1) {
      throw Error("{} exceeds the depth limit of {} directories", directory_or_archive.string(),
                  kMaxDepth);
    }
    if (std::ranges::none_of(file.name, is_ignored_name)) visit(file);
  };
  if (fs::is_directory(directory_or_archive)) {
    for_each_file_under(directory_or_archive, {}, visit_selected);
  } else {
    for_each_archived_file(directory_or_archive, visit_selected, {.on_link = on_link});
  }
}

}  // namespace clinic
