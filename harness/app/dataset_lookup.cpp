#include "harness/app/dataset_lookup.hpp"

#include <fmt/format.h>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {

const PublicDataset& get_public_dataset(const std::string& name) {
  const PublicDataset* dataset = find_public_dataset(name);
  if (dataset == nullptr) throw Error("there is no data set '{}': see ./clinic data list", name);
  return *dataset;
}

std::vector<std::string> list_local_datasets() {
  std::vector<std::string> names;
  for (const PublicDataset& dataset : get_public_datasets()) {
    if (DataStore().find(dataset)) names.push_back(dataset.name);
  }
  return names;
}

Verification verify_named_dataset(const std::string& name_or_path) {
  if (fs::exists(name_or_path)) return verify_dataset(name_or_path);
  const DataStore store;
  const PublicDataset& dataset = get_public_dataset(name_or_path);
  const auto directory = store.find(dataset);
  if (!directory) return {{fmt::format("It is not here: ./clinic data fetch {}", dataset.name)}};
  std::vector<std::string> errors;
  if (*directory == store.directory(dataset)) errors = store.verify(dataset);
  if (errors.empty()) return verify_dataset(*directory);
  errors.push_back("To download it again: ./clinic data fetch " + dataset.name);
  return {errors};
}

}  // namespace clinic
