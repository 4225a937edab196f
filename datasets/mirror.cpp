#include "datasets/mirror.hpp"

// A loader opens hundreds of connections at once. The default backlog of 5 would drop most of
// them for a second, and the default 10 ms idle check would take CPU time from the program.
#define CPPHTTPLIB_LISTEN_BACKLOG 4096
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 500000
// The package turns these on. Plain HTTP on a numeric address needs none of them.
#undef CPPHTTPLIB_OPENSSL_SUPPORT
#undef CPPHTTPLIB_USE_NON_BLOCKING_GETADDRINFO
#undef CPPHTTPLIB_ZSTD_SUPPORT
#include <httplib.h>

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "platform/error.hpp"
#include "platform/sha256.hpp"

namespace clinic {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kChunkBytes = size_t{32} * 1024;
constexpr size_t kMaxConnections = 2048;

/// The state of one publish() call. In-flight downloads keep it alive after it is replaced.
class Publication {
 public:
  Publication(std::shared_ptr<const MirrorFiles> files, const LinkModel& link)
      : files_(std::move(files)),
        link_(link),
        is_interruption_pending_(link.interrupts_first_download) {
    for (const auto& [name, content] : *files_) etags_[name] = '"' + sha256(content) + '"';
  }

  static void handle_request(const std::shared_ptr<Publication>& self,
                             const httplib::Request& request, httplib::Response& response) {
    std::this_thread::sleep_for(self->link_.latency);
    const auto file = self->files_->find(request.path.substr(1));
    if (file == self->files_->end()) {
      response.status = httplib::NotFound_404;
      return;
    }
    response.set_header("ETag", self->etags_.at(file->first));
    response.set_header("Accept-Ranges", "bytes");
    const std::string_view content = file->second;
    response.set_content_provider(
        content.size(), "application/octet-stream",
        [self, content](size_t offset, size_t length, httplib::DataSink& sink) {
          if (offset >= content.size() / 2 && self->is_interruption_pending_.exchange(false))
            return false;
          const auto chunk = content.substr(offset, std::min(length, kChunkBytes));
          self->throttle(chunk.size());
          self->bytes_served += std::ssize(chunk);
          return sink.write(chunk.data(), chunk.size());
        });
  }

  std::atomic<int64_t> bytes_served = 0;

 private:
  void throttle(size_t bytes) {
    if (link_.bytes_per_second == 0) return;
    // A sender that wakes late may catch up by this much, so that CPU load does not reduce
    // bandwidth.
    constexpr auto kMaxCatchUp = std::chrono::milliseconds(20);
    const Seconds cost(static_cast<double>(bytes) / link_.bytes_per_second);
    std::unique_lock lock(mutex_);
    const auto sent = link_available_time_ =
        std::max(link_available_time_, Clock::now() - kMaxCatchUp) +
        std::chrono::duration_cast<Clock::duration>(cost);
    lock.unlock();
    std::this_thread::sleep_until(sent);
  }

  std::shared_ptr<const MirrorFiles> files_;
  std::map<std::string, std::string> etags_;
  LinkModel link_;
  std::atomic<bool> is_interruption_pending_;
  std::mutex mutex_;
  Clock::time_point link_available_time_;
};

/// Starts one thread per connection, because handlers spend most of their time sleeping.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> connection) override {
    std::erase_if(connections_, [](const std::future<void>& running) {
      return running.wait_for(Seconds(0)) == std::future_status::ready;
    });
    if (connections_.size() >= kMaxConnections) return false;
    connections_.push_back(std::async(std::launch::async, std::move(connection)));
    return true;
  }

  void shutdown() override { connections_.clear(); }

 private:
  std::vector<std::future<void>> connections_;
};

}  // namespace

struct Mirror::Server {
  std::shared_ptr<Publication> get_publication() {
    const std::scoped_lock lock(mutex);
    return publication;
  }

  std::mutex mutex;
  std::shared_ptr<Publication> publication;
  httplib::Server http;
  int port = 0;
  std::thread listener;
};

Mirror::Mirror() : server_(std::make_unique<Server>()) {
  publish(std::make_shared<MirrorFiles>(), {});
  httplib::Server& http = server_->http;
  http.new_task_queue = [] { return new ThreadPerConnection; };
  http.set_tcp_nodelay(true);
  http.set_keep_alive_max_count(SIZE_MAX);
  http.set_socket_options([](socket_t) {});  // The default lets another process share the port.
  http.set_pre_routing_handler(
      [this](const httplib::Request& request, httplib::Response& response) {
        Publication::handle_request(server_->get_publication(), request, response);
        return httplib::Server::HandlerResponse::Handled;
      });
  server_->port = http.bind_to_any_port(kLoopback);
  if (server_->port < 0) throw Error("cannot listen on {}: {}", kLoopback, get_errno_message());
  server_->listener = std::thread([&http] { http.listen_after_bind(); });
  http.wait_until_ready();
}

Mirror::~Mirror() {
  server_->http.stop();
  server_->listener.join();
}

void Mirror::publish(std::shared_ptr<const MirrorFiles> files, const LinkModel& link) {
  auto publication = std::make_shared<Publication>(std::move(files), link);
  const std::scoped_lock lock(server_->mutex);
  server_->publication = std::move(publication);
}

std::string Mirror::url() const { return fmt::format("http://{}:{}", kLoopback, server_->port); }

int Mirror::port() const { return server_->port; }

int64_t Mirror::bytes_served() const { return server_->get_publication()->bytes_served; }

}  // namespace clinic
