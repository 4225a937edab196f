// An HTTP server on the loopback address that models slow storage or a slow link.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "platform/units.hpp"

namespace clinic {

struct LinkModel {
  /// The delay before each response. Concurrent requests overlap, as on network storage.
  Milliseconds latency{0};
  /// Shared by all connections. Zero is unlimited.
  double bytes_per_second = 0;
  /// Whether the connection of the first download is dropped after half of the file.
  bool interrupts_first_download = false;
};

/// Maps a path, such as "frames/7.jpg", to the file's content.
using MirrorFiles = std::map<std::string, std::string>;

/// Serves GET and HEAD, with byte ranges. A file's ETag is its SHA-256.
class Mirror {
 public:
  Mirror();
  ~Mirror();

  /// Replaces the served files and the link model, and resets bytes_served(). The URL is unchanged.
  void publish(std::shared_ptr<const MirrorFiles> files, const LinkModel& link);

  /// Returns the base URL, such as "http://127.0.0.1:40123".
  std::string url() const;
  int port() const;
  /// Returns the total size of the response bodies, excluding headers.
  int64_t bytes_served() const;

 private:
  struct Server;
  std::unique_ptr<Server> server_;
};

}  // namespace clinic
