// Fetching, from servers on the loopback address.
#include "datasets/store.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <future>
#include <thread>

#include "datasets/mirror.hpp"
#include "platform/archive.hpp"
#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "platform/sha256.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Sends status 503 to the first `failure_count` requests, and `response` to all later ones. Covers
/// server behaviour that Mirror cannot produce.
class FixedResponseServer {
 public:
  explicit FixedResponseServer(std::string response, int failure_count = 0)
      : response_(std::move(response)), failure_count_(failure_count) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic_address = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(listener_.get(), generic_address, size), 0);
    ::listen(listener_.get(), 4);
    ::getsockname(listener_.get(), generic_address, &size);
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::jthread([this] { serve(); });
  }
  ~FixedResponseServer() { ::shutdown(listener_.get(), SHUT_RDWR); }

  std::string url;

 private:
  void serve() {
    for (Descriptor client;
         (client = Descriptor(::accept(listener_.get(), nullptr, nullptr))).is_open();
         client = Descriptor()) {
      std::string request;
      for (char c = 0; !request.ends_with("\r\n\r\n") && ::read(client.get(), &c, 1) == 1;)
        request += c;
      const std::string response =
          failure_count_-- > 0 ? "HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n" : response_;
      ::send(client.get(), response.data(), response.size(), MSG_NOSIGNAL);
    }
  }

  std::string response_;
  int failure_count_;
  Descriptor listener_{::socket(AF_INET, SOCK_STREAM, 0)};
  std::jthread thread_;
};

class Store : public testing::Test {
 protected:
  Store() {
    for (int i = 0; i < 5000; ++i) content_ += sha256(std::to_string(i));
    archive_ = pack_archive({{"set/batch", content_}}, ArchiveFormat::kTarGz);
    dataset_ = {.name = "set", .files = {{"set.tar.gz", archive_.size(), sha256(archive_), true}}};
    publish(archive_);
  }

  void publish(const std::string& bytes, const LinkModel& link = {}) {
    mirror_.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"set.tar.gz", bytes}}), link);
  }

  bool fetch(const std::string& url) const {
    return store_.fetch(dataset_, url, [](const std::string&) {});
  }

  void expect_complete_dataset() const {
    EXPECT_TRUE(read_file(get_batch_path()) == content_);
    EXPECT_THAT(store_.verify(dataset_), IsEmpty());
    EXPECT_FALSE(fs::exists(get_partial_path().parent_path()));
  }

  void write_partial_file(const std::string& bytes) const {
    fs::create_directories(get_partial_path().parent_path());
    write_file(get_partial_path(), bytes);
  }

  std::string make_response(size_t sent) const {
    return fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                       archive_.size(), archive_.substr(0, sent));
  }

  fs::path get_partial_path() const { return scratch_.path() / "set.partial/set.tar.gz"; }
  fs::path get_batch_path() const { return store_.directory(dataset_) / "set/batch"; }

  TemporaryDirectory scratch_;
  DataStore store_{scratch_.path()};
  Mirror mirror_;
  std::string content_;
  std::string archive_;
  PublicDataset dataset_;
};

TEST_F(Store, ReportsProgressAndRefetchesOnlyAfterCorruption) {
  std::vector<std::string> progress_messages;
  EXPECT_TRUE(store_.fetch(dataset_, mirror_.url() + "/",
                           [&](const std::string& state) { progress_messages.push_back(state); }));
  EXPECT_THAT(progress_messages, testing::Contains(HasSubstr(" MB")));
  expect_complete_dataset();
  EXPECT_FALSE(fetch(mirror_.url()));
  EXPECT_EQ(mirror_.bytes_served(), archive_.size());

  write_file(get_batch_path(), "x" + content_.substr(1));
  EXPECT_THAT(store_.verify(dataset_), ElementsAre(HasSubstr("set/batch has changed")));
  EXPECT_TRUE(fetch(mirror_.url()));
  expect_complete_dataset();
}

TEST_F(Store, ResumesDroppedConnectionWithoutRetransfer) {
  publish(archive_, {.interrupts_first_download = true});
  fetch(mirror_.url());
  expect_complete_dataset();
  EXPECT_EQ(mirror_.bytes_served(), archive_.size());
}

TEST_F(Store, FailedFetchInstallsNothingAndNextFetchResumes) {
  const FixedResponseServer failing(make_response(1000));
  EXPECT_ERROR(fetch(failing.url), "cannot fetch");
  EXPECT_EQ(store_.find(dataset_), std::nullopt);
  fetch(mirror_.url());
  expect_complete_dataset();
  EXPECT_EQ(mirror_.bytes_served(), archive_.size() - 1000);
}

TEST_F(Store, RestartsIfPartialFileIsCorruptOrNotResumable) {
  const FixedResponseServer without_ranges(make_response(archive_.size()));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"wrong", mirror_.url()},
      {archive_ + "long", mirror_.url()},
      {archive_.substr(0, 9), without_ranges.url}};
  for (const auto& [partial_content, url] : cases) {
    fs::remove_all(store_.directory(dataset_));
    write_partial_file(partial_content);
    fetch(url);
    expect_complete_dataset();
  }
}

TEST_F(Store, RejectsAndRemovesFileWithHashMismatch) {
  for (const std::string& bytes :
       {std::string("<html>Sign in</html>"), "x" + archive_.substr(1), archive_ + archive_}) {
    publish(bytes);
    EXPECT_ERROR(fetch(mirror_.url()), "is not the published file");
    EXPECT_FALSE(fs::exists(get_partial_path()));
    EXPECT_EQ(store_.find(dataset_), std::nullopt);
  }
  EXPECT_ERROR(fetch(mirror_.url() + "/elsewhere"), "404");
}

TEST_F(Store, RetriesAfterAServerError) {
  const FixedResponseServer busy(make_response(archive_.size()), /*failure_count=*/2);
  fetch(busy.url);
  expect_complete_dataset();
}

TEST_F(Store, LoginPageDoesNotModifyPartialFile) {
  const std::string partial_content = archive_.substr(0, 1000);
  write_partial_file(partial_content);
  for (const char* head :
       {"200 OK", "206 Partial Content\r\nContent-Range: bytes 1000-1006/1007"}) {
    const FixedResponseServer login(
        fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: 7\r\n\r\nSign in", head));
    EXPECT_ERROR(fetch(login.url), "is not the published file");
    EXPECT_TRUE(read_file(get_partial_path()) == partial_content) << head;
  }
}

TEST_F(Store, FollowsARedirect) {
  const FixedResponseServer moved(fmt::format(
      "HTTP/1.1 302 Found\r\nLocation: {}/set.tar.gz\r\nContent-Length: 0\r\n\r\n", mirror_.url()));
  fetch(moved.url);
  expect_complete_dataset();
}

TEST_F(Store, HonoursHttpProxyAndNoProxy) {
  const FixedResponseServer proxy(make_response(archive_.size()));
  const std::string url = fmt::format("http://localhost:{}", mirror_.port());
  for (const char* exempt : {"none.invalid", "localhost"}) {
    ::setenv("http_proxy", proxy.url.c_str(), 1);
    ::setenv("no_proxy", exempt, 1);
    fs::remove_all(store_.directory(dataset_));
    fetch(url);
    expect_complete_dataset();
    EXPECT_EQ(mirror_.bytes_served() > 0, std::string(exempt) == "localhost");
  }
  ::unsetenv("http_proxy");
}

TEST_F(Store, FetchesFromFileUrl) {
  write_file(scratch_.path() / "set.tar.gz", archive_);
  fetch("file://" + scratch_.path().string());
  expect_complete_dataset();
}

TEST_F(Store, ConcurrentFetchesDownloadOnce) {
  publish(archive_, {.latency = Milliseconds(100)});
  auto other = std::async(std::launch::async, [&] { return fetch(mirror_.url()); });
  const bool fetched = fetch(mirror_.url());
  EXPECT_NE(fetched, other.get());
  expect_complete_dataset();
}

}  // namespace
}  // namespace clinic
