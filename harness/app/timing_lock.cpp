#include "harness/app/timing_lock.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "harness/app/paths.hpp"
#include "platform/process_stats.hpp"
#include "platform/sha256.hpp"

namespace clinic {

FileLock acquire_timing_lock() {
  // The nodes of a cluster share a checkout, and its jobs a node.
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::string cores = fmt::format("{} {}", host.data(), fmt::join(get_allowed_cores(), " "));
  return FileLock(get_state_directory() / fmt::format(".timing-{:.12}.lock", sha256(cores)), [] {
    fmt::print(stderr,
               "Waiting for another clinic command in this checkout, such as a watch, so as not to "
               "time against it\n");
  });
}

}  // namespace clinic
