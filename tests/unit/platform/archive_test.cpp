#include "platform/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "harness/judge/cache_damage.hpp"
#include "platform/files.hpp"
#include "platform/sha256.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

class ArchiveTest : public testing::Test {
 protected:
  fs::path get_path(const std::string& name) const { return directory_.path() / name; }

 private:
  TemporaryDirectory directory_;
};

TEST_F(ArchiveTest, RoundTripsAndRejectsTruncatedArchive) {
  std::string content;
  for (int i = 0; i < 500; ++i) content += sha256(std::to_string(i));
  write_file(get_path("a.tar.gz"), pack_archive({{"file", content}}, ArchiveFormat::kTarGz));
  unpack_archive(get_path("a.tar.gz"), get_path("out"));
  unpack_archive(get_path("a.tar.gz"), get_path("out"));
  EXPECT_EQ(read_file(get_path("out/file")), content);

  fs::resize_file(get_path("a.tar.gz"), fs::file_size(get_path("a.tar.gz")) / 2);
  EXPECT_ERROR(unpack_archive(get_path("a.tar.gz"), get_path("out")), "a.tar.gz");
}

TEST_F(ArchiveTest, RejectsPathTraversal) {
  for (const ArchiveFormat format : {ArchiveFormat::kTarGz, ArchiveFormat::kZip}) {
    for (const std::string& name : {std::string("../escaped"), std::string("a/../../escaped"),
                                    get_path("escaped").string()}) {
      write_file(get_path("a"), pack_archive({{name, "x"}}, format));
      EXPECT_ERROR(unpack_archive(get_path("a"), get_path("out")), "not a path inside the archive");
    }
  }
  EXPECT_FALSE(fs::exists(get_path("escaped")));
}

TEST_F(ArchiveTest, DoesNotExtractThroughSymlink) {
  archive* out = archive_write_new();
  archive_write_set_format_ustar(out);
  archive_write_open_filename(out, get_path("a.tar").c_str());
  for (const bool is_link : {true, false}) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, is_link ? "up" : "up/escaped");
    archive_entry_set_mode(entry, (is_link ? AE_IFLNK : AE_IFREG) | 0644);
    if (is_link) archive_entry_set_symlink(entry, "..");
    archive_entry_set_size(entry, 0);
    archive_write_header(out, entry);
    archive_entry_free(entry);
  }
  archive_write_free(out);

  unpack_archive(get_path("a.tar"), get_path("out"));
  EXPECT_TRUE(fs::exists(get_path("out/up/escaped")));
  EXPECT_FALSE(fs::exists(get_path("escaped")));
}

TEST_F(ArchiveTest, CacheCorruptionPreservesSizeAndMtimeAndSkipsSymlinks) {
  const std::string large(40'000, 'a');
  const std::string medium(20'000, 'a');
  fs::create_directories(get_path("cache/deep"));
  write_file(get_path("cache/deep/large"), large);
  write_file(get_path("cache/medium"), medium);
  write_file(get_path("cache/stamp"), "small");
  write_file(get_path("outside"), large + large);
  fs::create_symlink(get_path("outside"), get_path("cache/link"));
  const auto modified = fs::last_write_time(get_path("cache/deep/large"));

  corrupt_cache(get_path("cache"), Fault::kDamageLargest);
  EXPECT_TRUE(read_file(get_path("cache/deep/large")) != large);
  EXPECT_EQ(fs::file_size(get_path("cache/deep/large")), large.size());
  EXPECT_TRUE(fs::last_write_time(get_path("cache/deep/large")) == modified);
  EXPECT_TRUE(read_file(get_path("cache/medium")) == medium);

  const std::string damaged = read_file(get_path("cache/deep/large"));
  corrupt_cache(get_path("cache"), Fault::kDamageOthers);
  EXPECT_TRUE(read_file(get_path("cache/deep/large")) == damaged);
  EXPECT_TRUE(read_file(get_path("cache/medium")) != medium);

  corrupt_cache(get_path("cache"), Fault::kDamageAll);
  EXPECT_TRUE(read_file(get_path("cache/deep/large")) != large)
      << "The second damage undid the first";
  EXPECT_TRUE(read_file(get_path("cache/medium")) != medium);
  EXPECT_EQ(read_file(get_path("cache/stamp")), "small");
  EXPECT_TRUE(read_file(get_path("outside")) == large + large);
}

TEST(Sha256, MatchesNistTestVector) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace clinic
