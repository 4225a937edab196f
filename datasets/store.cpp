#include "datasets/store.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "datasets/download.hpp"
#include "platform/file_lock.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "platform/sha256.hpp"

namespace clinic {
namespace {

/// The hashes of the files from a verified download. Hidden, so that readers ignore it.
constexpr const char* kHashesFile = ".sha256.json";
constexpr uintmax_t kBytesPerMegabyte = 1'000'000;

/// Resolves CLINIC_HOME as environment/setup.sh does, because ctest and lab programs may run
/// without that script.
fs::path get_data_home() {
  Environment variables = get_current_environment();
  if (!variables["CLINIC_DATA"].empty()) return variables["CLINIC_DATA"];
  if (!variables["CLINIC_HOME"].empty()) return fs::path(variables["CLINIC_HOME"]) / "data";
  const fs::path cache = variables["XDG_CACHE_HOME"];
  return (cache.empty() ? fs::path(variables["HOME"]) / ".cache" : cache) / "torch-clinic/data";
}

void record_hashes(const fs::path& directory) {
  nlohmann::json hashes = nlohmann::json::object();
  for_each_stored_file(directory, [&](const StoredFile& file) {
    hashes[file.name] = sha256_of_file(directory / file.name);
  });
  write_file(directory / kHashesFile, hashes.dump(1));
}

}  // namespace

DataStore::DataStore() : root_(get_data_home()) {}

std::optional<fs::path> DataStore::find(const PublicDataset& dataset) const {
  for (const fs::path& candidate : {directory(dataset), dataset.system_copy}) {
    if (fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

bool DataStore::fetch(const PublicDataset& dataset, const std::string& url,
                      const std::function<void(const std::string&)>& on_progress) const {
  const fs::path partial_directory = root_ / (dataset.name + ".partial");
  fs::create_directories(root_);
  const FileLock lock(root_ / (dataset.name + ".lock"),
                      [&] { on_progress("waiting for another fetch"); });
  if (verify(dataset).empty()) return false;

  fs::create_directories(partial_directory);
  uintmax_t completed_bytes = 0;
  for (const RemoteFile& file : dataset.files) {
    on_progress("connecting");
    download(url, file, partial_directory / file.name, [&](uintmax_t bytes) {
      on_progress(fmt::format("{} of {} MB", (completed_bytes + bytes) / kBytesPerMegabyte,
                              dataset.bytes() / kBytesPerMegabyte));
    });
    completed_bytes += file.bytes;
  }

  on_progress("unpacking");
  const fs::path staging_directory = partial_directory / "unpacked";
  fs::remove_all(staging_directory);
  fs::create_directory(staging_directory);
  for (const RemoteFile& file : dataset.files) {
    if (file.is_archive) {
      unpack_archive(partial_directory / file.name, staging_directory);
    } else {
      fs::copy_file(partial_directory / file.name, staging_directory / file.name);
    }
  }
  record_hashes(staging_directory);
  fs::remove_all(partial_directory / "damaged");
  if (fs::exists(directory(dataset))) fs::rename(directory(dataset), partial_directory / "damaged");
  fs::rename(staging_directory, directory(dataset));
  remove_directory(partial_directory);
  return true;
}

std::vector<std::string> DataStore::verify(const PublicDataset& dataset) const {
  const fs::path record = directory(dataset) / kHashesFile;
  const auto hashes =
      nlohmann::json::parse(fs::exists(record) ? read_file(record) : "", nullptr, false);
  if (!hashes.is_object()) return {fmt::format("{} is missing or corrupt", record.string())};
  std::vector<std::string> errors;
  for (const auto& [name, hash] : hashes.items()) {
    const fs::path file = directory(dataset) / name;
    if (!fs::is_regular_file(file)) {
      errors.push_back(file.string() + " is missing");
    } else if (hash != sha256_of_file(file)) {
      errors.push_back(file.string() + " has changed");
    }
  }
  return errors;
}

}  // namespace clinic
