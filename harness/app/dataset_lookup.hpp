// Finds and verifies data sets by the names that users give.
#pragma once

#include <string>
#include <vector>

#include "datasets/load.hpp"
#include "datasets/store.hpp"

namespace clinic {

/// Throws Error if no public data set is called `name`.
const PublicDataset& get_public_dataset(const std::string& name);
/// Returns the names of the public data sets that are on this machine.
std::vector<std::string> list_local_datasets();
/// Verifies a fetched data set against its hashes, and then reads any data set in full.
Verification verify_named_dataset(const std::string& name_or_path);

}  // namespace clinic
