#include "platform/gzip_reader.hpp"

#include <zlib.h>

#include <array>

#include "platform/error.hpp"

namespace clinic {

GzipReader::GzipReader(std::filesystem::path file)
    : path_(std::move(file)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error("cannot read {}: {}", path_.string(), get_errno_message());
}

size_t GzipReader::read_some(std::span<uint8_t> bytes) {
  const size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) throw Error("{} is truncated", path_.string());
  if (status != Z_OK) throw Error("{} is corrupt and cannot be read", path_.string());
  return count;
}

void GzipReader::read(std::span<uint8_t> bytes) {
  if (read_some(bytes) != bytes.size()) throw Error("{} is truncated", path_.string());
}

void GzipReader::skip(size_t count) {
  std::array<uint8_t, size_t{16} * 1024> discard;
  while (count > 0) {
    const size_t chunk = std::min(count, discard.size());
    read(std::span(discard).first(chunk));
    count -= chunk;
  }
}

void GzipReader::finish() {
  std::array<uint8_t, 1> extra{};
  if (read_some(extra) != 0) throw Error("{} is longer than its header declares", path_.string());
}

}  // namespace clinic
