#include "datasets/mirror.hpp"

#include <future>

#include "datasets/http_client.hpp"
#include "platform/sha256.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

class MirrorTest : public testing::Test {
 protected:
  void publish(const LinkModel& link) {
    mirror_.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"a/file", content_}}), link);
  }

  Seconds time_downloads(int count) {
    const auto start_time = Clock::now();
    std::vector<std::future<std::string>> downloads(count);
    for (auto& download : downloads)
      download = std::async(std::launch::async, [&] { return client_.get(url_); });
    for (auto& download : downloads) EXPECT_TRUE(download.get() == content_);
    return Clock::now() - start_time;
  }

  std::string content_ = std::string(200'000, 'x') + "tail";
  Mirror mirror_;
  std::string url_ = mirror_.url() + "/a/file";
  HttpClient client_;
};

TEST_F(MirrorTest, CountsBodiesButNotHeaders) {
  publish({});
  EXPECT_EQ(client_.etag(url_), sha256(content_));
  EXPECT_EQ(mirror_.bytes_served(), 0);
  EXPECT_TRUE(client_.get(url_) == content_);
  EXPECT_EQ(mirror_.bytes_served(), content_.size());
  EXPECT_ERROR(client_.get(url_ + "x"), "cannot fetch");
}

TEST_F(MirrorTest, ResumesInterruptedDownloadWithRangeRequest) {
  publish({.interrupts_first_download = true});
  std::string received;
  const auto append_chunk = [&](std::string_view chunk) { received += chunk; };
  EXPECT_ERROR(client_.stream(url_, 0, append_chunk), "cannot fetch");
  EXPECT_GE(received.size(), content_.size() / 2);
  client_.stream(url_, received.size(), append_chunk);
  EXPECT_TRUE(received == content_);
  EXPECT_EQ(mirror_.bytes_served(), content_.size());
}

TEST_F(MirrorTest, ConnectionsShareTheBandwidth) {
  publish({.bytes_per_second = 2e6});
  EXPECT_GT(time_downloads(3).count(), 0.27);
}

TEST_F(MirrorTest, LatenciesOverlap) {
  publish({.latency = Milliseconds(300)});
  const Seconds elapsed = time_downloads(100);
  EXPECT_GT(elapsed.count(), 0.3);
  EXPECT_LT(elapsed.count(), 10) << "Sequential requests would take 30 s";
}

TEST_F(MirrorTest, EtagChangesWithContent) {
  publish({});
  const std::string before = client_.etag(url_);
  content_[0] = 'y';
  publish({});
  EXPECT_NE(client_.etag(url_), before);
}

}  // namespace
}  // namespace clinic
