#include "datasets/http_client.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "datasets/connection_broker.hpp"
#include "platform/interrupt.hpp"

namespace clinic {
namespace {

constexpr long kStallSeconds = 30;

/// Carries a sink's exception across libcurl's C frames.
struct Receiver {
  const ByteSink& sink;
  std::exception_ptr failure;
};

size_t receive(char* bytes, size_t /*one*/, size_t count, void* context) {
  auto& receiver = *static_cast<Receiver*>(context);
  try {
    receiver.sink({bytes, count});
    return count;
  } catch (...) {
    receiver.failure = std::current_exception();
    return 0;
  }
}

bool is_transient(CURL* connection, CURLcode code) {
  constexpr std::array kCodes = {CURLE_OPERATION_TIMEDOUT, CURLE_PARTIAL_FILE, CURLE_GOT_NOTHING,
                                 CURLE_SEND_ERROR,         CURLE_RECV_ERROR,   CURLE_HTTP2_STREAM};
  constexpr std::array<long, 6> kStatuses = {408, 429, 500, 502, 503, 504};
  long status = 0;
  curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &status);
  return std::ranges::count(kCodes, code) > 0 || std::ranges::count(kStatuses, status) > 0;
}

void perform(CURL* connection, const std::string& url) {
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(connection, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode status = curl_easy_perform(connection);
  curl_easy_setopt(connection, CURLOPT_ERRORBUFFER, nullptr);
  throw_if_interrupted();
  if (status == CURLE_RANGE_ERROR)
    throw ResumeFailure(
        "cannot fetch {}: the transfer was interrupted, and the server cannot resume it", url);
  if (status == CURLE_OK) return;
  const char* cause = detail[0] != '\0' ? detail.data() : curl_easy_strerror(status);
  if (is_transient(connection, status)) throw TransientFailure("cannot fetch {}: {}", url, cause);
  throw TransferFailure("cannot fetch {}: {}", url, cause);
}

int abort_if_interrupted(void* /*context*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                         curl_off_t /*unused*/, curl_off_t /*unused*/) {
  return is_interrupted() ? 1 : 0;
}

curl_socket_t open_brokered_socket(void* broker_socket, curlsocktype /*purpose*/,
                                   curl_sockaddr* /*address*/) {
  return request_connection(std::stoi(static_cast<const char*>(broker_socket)));
}

int report_already_connected(void* /*context*/, curl_socket_t /*socket*/,
                             curlsocktype /*purpose*/) {
  return CURL_SOCKOPT_ALREADY_CONNECTED;
}

}  // namespace

HttpClient::HttpClient() {
  static std::once_flag once;
  std::call_once(once, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
}

HttpClient::Connection HttpClient::acquire_connection(const std::string& url) {
  Connection connection(nullptr, curl_easy_cleanup);
  if (const std::scoped_lock lock(mutex_); !idle_connections_.empty()) {
    connection = std::move(idle_connections_.back());
    idle_connections_.pop_back();
  }
  if (!connection) connection.reset(curl_easy_init());
  curl_easy_reset(connection.get());
  curl_easy_setopt(connection.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(connection.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(connection.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(connection.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(connection.get(), CURLOPT_CONNECTTIMEOUT, kStallSeconds);
  curl_easy_setopt(connection.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(connection.get(), CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(connection.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(connection.get(), CURLOPT_XFERINFOFUNCTION, abort_if_interrupted);
  if (url.starts_with("http://127.0.0.1:")) {
    curl_easy_setopt(connection.get(), CURLOPT_NOPROXY, "127.0.0.1");
  }
  // Supports a proxy with its own certificate authority. libcurl does not read this variable
  // itself.
  if (const char* ca_file = std::getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(connection.get(), CURLOPT_CAINFO, ca_file);
  }
  if (const char* broker_socket = std::getenv(kConnectionBrokerVariable)) {
    curl_easy_setopt(connection.get(), CURLOPT_OPENSOCKETFUNCTION, open_brokered_socket);
    curl_easy_setopt(connection.get(), CURLOPT_OPENSOCKETDATA, broker_socket);
    curl_easy_setopt(connection.get(), CURLOPT_SOCKOPTFUNCTION, report_already_connected);
  }
  return connection;
}

void HttpClient::release_connection(Connection connection) {
  const std::scoped_lock lock(mutex_);
  idle_connections_.push_back(std::move(connection));
}

std::string HttpClient::get(const std::string& url) {
  std::string body;
  stream(url, 0, [&](std::string_view chunk) { body += chunk; });
  return body;
}

void HttpClient::stream(const std::string& url, size_t offset, const ByteSink& sink) {
  Connection connection = acquire_connection(url);
  Receiver receiver{sink};
  curl_easy_setopt(connection.get(), CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(offset));
  curl_easy_setopt(connection.get(), CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(connection.get(), CURLOPT_WRITEDATA, &receiver);
  try {
    perform(connection.get(), url);
  } catch (const TransferFailure&) {
    if (receiver.failure) std::rethrow_exception(receiver.failure);
    throw;
  }
  release_connection(std::move(connection));
}

std::string HttpClient::etag(const std::string& url) {
  Connection connection = acquire_connection(url);
  curl_easy_setopt(connection.get(), CURLOPT_NOBODY, 1L);
  perform(connection.get(), url);
  curl_header* header = nullptr;
  if (curl_easy_header(connection.get(), "ETag", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) {
    throw Error("{} has no ETag", url);
  }
  std::string tag = header->value;
  std::erase(tag, '"');
  release_connection(std::move(connection));
  return tag;
}

}  // namespace clinic
