// Lab 03: gets the data set ready for training.
#include "lab.hpp"

namespace lab {

fs::path prepare_dataset(const Site& site) {
  // One run at a time checks, fills and reads the cache.
  const FileLock lock(site.cache / "lock");
  const fs::path archive = site.cache / "dataset.tar.gz";
  // One comparison finds a partial download, a damaged file and an outdated one.
  if (!fs::exists(archive) || sha256_of(archive) != remote_sha256(site.url)) {
    fetch(site.url, archive);
  }

  fs::path folder = site.temporary / "dataset";
  unpack(archive, folder);
  return folder;
}

}  // namespace lab
