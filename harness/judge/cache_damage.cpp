#include "harness/judge/cache_damage.hpp"

#include <algorithm>
#include <fstream>

#include "platform/files.hpp"

namespace clinic {
namespace {

constexpr uintmax_t kMaxSkippedFileBytes = uintmax_t{16} * 1024;

void change_middle_byte(const fs::path& file) {
  const auto modified = fs::last_write_time(file);
  const auto middle = static_cast<std::streamoff>(fs::file_size(file) / 2);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, fs::perm_options::add);
  std::fstream stream(file, std::ios::binary | std::ios::in | std::ios::out);
  const int byte = stream.seekg(middle).get();
  stream.seekp(middle).put(static_cast<char>(byte + 1));  // A second fault must not undo it.
  stream.close();
  fs::last_write_time(file, modified);
}

}  // namespace

void corrupt_cache(const fs::path& cache, Fault fault) {
  if (fault != Fault::kDamageLargest && fault != Fault::kDamageOthers && fault != Fault::kDamageAll)
    return;
  // The exercise controls `cache`, so symbolic links must not be followed.
  if (!fs::is_directory(fs::symlink_status(cache))) return;
  std::vector<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(cache, fs::directory_options::skip_permission_denied)) {
    if (fs::is_regular_file(entry.symlink_status()) && entry.file_size() > kMaxSkippedFileBytes) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files, std::greater(),
                    [](const fs::path& file) { return fs::file_size(file); });
  if (files.empty()) return;
  if (fault == Fault::kDamageLargest) files.resize(1);
  if (fault == Fault::kDamageOthers) files.erase(files.begin());
  std::ranges::for_each(files, change_middle_byte);
}

}  // namespace clinic
