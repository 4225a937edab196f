#include "datasets/download.hpp"

#include <thread>

#include "datasets/http_client.hpp"
#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/sha256.hpp"
#include "platform/units.hpp"

namespace clinic {
namespace {

using ProgressCallback = std::function<void(uintmax_t)>;

constexpr int kMaxRetries = 4;
constexpr Milliseconds kFirstRetryDelay{500};

/// The response exceeds the expected size. Not an Error, because a retry would not help.
struct OversizedResponse {};

/// Appends the remaining bytes of `url` to `target`. After a transient failure, retries at once if
/// the attempt made progress, and otherwise up to kMaxRetries times with exponential backoff.
void append_remainder(const std::string& url, uintmax_t total_bytes, const fs::path& target,
                      const ProgressCallback& on_progress) {
  HttpClient client;
  int retry_count = 0;
  for (uintmax_t size = fs::file_size(target); size < total_bytes;) {
    const uintmax_t start = size;
    try {
      client.stream(url, start, [&](std::string_view chunk) {
        if (size + chunk.size() > total_bytes) throw OversizedResponse{};
        append_file(target, chunk);
        on_progress(size += chunk.size());
      });
      return;
    } catch (const TransientFailure&) {
      if (size > start) {
        retry_count = 0;
        continue;
      }
      if (retry_count == kMaxRetries) throw;
      std::this_thread::sleep_for(kFirstRetryDelay * (1 << retry_count++));
      throw_if_interrupted();
    }
  }
}

/// Returns whether `target` now matches `file.sha256`; otherwise restores its previous size. A
/// failed transfer throws, and keeps the bytes received.
bool try_to_complete(const std::string& url, const RemoteFile& file, const fs::path& target,
                     const ProgressCallback& on_progress) {
  append_file(target, "");
  const uintmax_t initial_size = fs::file_size(target);
  try {
    append_remainder(url, file.bytes, target, on_progress);
    if (sha256_of_file(target) == file.sha256) return true;
  } catch (const OversizedResponse&) {  // NOLINT(bugprone-empty-catch): it is the wrong file.
  }
  fs::resize_file(target, initial_size);
  return false;
}

}  // namespace

void download(const std::string& url, const RemoteFile& file, const fs::path& target,
              const ProgressCallback& on_progress) {
  const std::string source = url + (url.ends_with('/') ? "" : "/") + file.name;
  try {
    if (try_to_complete(source, file, target, on_progress)) return;
  } catch (const ResumeFailure&) {  // NOLINT(bugprone-empty-catch): it starts again below.
  }
  // The partial file may be corrupt, or the server may ignore ranges. But the response may also be
  // a login page, so the partial file is replaced only by a verified file.
  const fs::path restart = target.string() + ".restart";
  fs::remove(restart);
  if (!fs::is_empty(target) && try_to_complete(source, file, restart, on_progress)) {
    fs::rename(restart, target);
    return;
  }
  fs::remove(restart);
  if (fs::is_empty(target)) fs::remove(target);
  throw Error("{} is not the published file, which has {} bytes and the SHA-256 {}", source,
              file.bytes, file.sha256);
}

}  // namespace clinic
