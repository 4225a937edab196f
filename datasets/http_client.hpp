// HTTP requests, through libcurl.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace clinic {

class TransferFailure : public Error {
  using Error::Error;
};

/// A dropped or stalled connection, or a status such as 503. A retry may succeed.
class TransientFailure : public TransferFailure {
  using TransferFailure::TransferFailure;
};

/// The server does not support range requests.
class ResumeFailure : public TransferFailure {
  using TransferFailure::TransferFailure;
};

/// A thread-safe client with a connection pool. It follows redirects and honours the standard proxy
/// variables. Every call throws TransferFailure on an HTTP error status or a dropped or stalled
/// connection.
class HttpClient {
 public:
  HttpClient();

  std::string get(const std::string& url);
  /// Streams the response body to `sink` in chunks, starting at byte `offset`.
  void stream(const std::string& url, size_t offset, const ByteSink& sink);
  /// Returns the ETag of `url` without its quotes, using a HEAD request.
  std::string etag(const std::string& url);

 private:
  using Connection = std::unique_ptr<void, void (*)(void*)>;

  Connection acquire_connection(const std::string& url);
  void release_connection(Connection connection);

  std::mutex mutex_;
  std::vector<Connection> idle_connections_;
};

}  // namespace clinic
