// Lab 03: gets the data set ready for training.
#include "lab.hpp"

namespace lab {

fs::path prepare_dataset(const Site& site) {
  const fs::path archive = site.temporary / "dataset.tar.gz";
  fetch(site.url, archive);

  fs::path folder = site.temporary / "dataset";
  unpack(archive, folder);
  return folder;
}

}  // namespace lab
