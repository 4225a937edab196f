// Sequential reading of a file that may be gzip-compressed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's own name

namespace clinic {

/// Every member function throws Error, with the file's path, if the file is truncated or corrupt.
class GzipReader {
 public:
  explicit GzipReader(std::filesystem::path file);

  void read(std::span<uint8_t> bytes);
  void skip(size_t count);
  /// Throws Error if unread data remains. Also verifies the gzip checksum.
  void finish();

 private:
  size_t read_some(std::span<uint8_t> bytes);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace clinic
