// The cache of downloaded data sets. A data set is installed atomically, after verification.
#pragma once

#include <functional>
#include <optional>

#include "datasets/catalogue.hpp"

namespace clinic {

class DataStore {
 public:
  /// Uses $CLINIC_DATA, or else $CLINIC_HOME/data, which all checkouts share.
  DataStore();
  explicit DataStore(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path directory(const PublicDataset& dataset) const {
    return root_ / dataset.name;
  }
  /// Returns the directory of the downloaded copy, or else of the system's copy, if either exists.
  std::optional<std::filesystem::path> find(const PublicDataset& dataset) const;

  /// Downloads `dataset` from the base URL `url` unless a valid copy exists, and returns whether it
  /// did. Calls `on_progress` with status text.
  bool fetch(const PublicDataset& dataset, const std::string& url,
             const std::function<void(const std::string&)>& on_progress) const;

  /// Checks each file of the downloaded copy against its recorded hash, and returns the errors.
  std::vector<std::string> verify(const PublicDataset& dataset) const;

 private:
  std::filesystem::path root_;
};

}  // namespace clinic
