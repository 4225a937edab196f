// The public data sets that the kit knows by name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace clinic {

struct RemoteFile {
  std::string name;
  uintmax_t bytes = 0;
  std::string sha256;
  bool is_archive = false;
};

struct PublicDataset {
  std::string name;
  std::string description;  ///< Includes the authors.
  std::string url;          ///< The base URL of `files`.
  std::vector<RemoteFile> files;
  /// The directory in which a system package installs it; may be empty.
  std::filesystem::path system_copy;

  uintmax_t bytes() const;
};

const std::vector<PublicDataset>& get_public_datasets();

/// Looks up `name`, ignoring case, '-' and '_'. Returns null if there is no match.
const PublicDataset* find_public_dataset(const std::string& name);

}  // namespace clinic
