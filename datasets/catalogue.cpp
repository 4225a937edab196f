#include "datasets/catalogue.hpp"

#include "platform/files.hpp"

namespace clinic {
namespace {

std::string normalise_name(const std::string& name) {
  std::string letters = to_lower_case(name);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
  return letters;
}

}  // namespace

uintmax_t PublicDataset::bytes() const {
  uintmax_t total = 0;
  for (const RemoteFile& file : files) total += file.bytes;
  return total;
}

const std::vector<PublicDataset>& get_public_datasets() {
  static const std::vector<PublicDataset> all = {
      {"cifar-10",
       "50,000 colour photographs of 32 pixels, by Krizhevsky, Nair and Hinton",
       "https://www.cs.toronto.edu/~kriz",
       {{"cifar-10-binary.tar.gz", 170'052'171,
         "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd", true}}},
      {"fashion-mnist",
       "60,000 grey pictures of clothes, of 28 pixels, by Zalando Research",
       "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
       {{"train-images-idx3-ubyte.gz", 26'421'880,
         "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"},
        {"train-labels-idx1-ubyte.gz", 29'515,
         "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"}},
       "/usr/share/datasets/fashion-mnist"}};
  return all;
}

const PublicDataset* find_public_dataset(const std::string& name) {
  for (const PublicDataset& dataset : get_public_datasets()) {
    if (normalise_name(dataset.name) == normalise_name(name)) return &dataset;
  }
  return nullptr;
}

}  // namespace clinic
