// Resumable download of one file of known size and hash.
#pragma once

#include <functional>

#include "datasets/catalogue.hpp"

namespace clinic {

/// Downloads `file` from the base URL `url` to `target`, resuming after any existing content. Calls
/// `on_progress` with the current size in bytes. Throws Error on failure; `target` then keeps any
/// partial content, but none from a response that failed verification.
void download(const std::string& url, const RemoteFile& file, const std::filesystem::path& target,
              const std::function<void(uintmax_t)>& on_progress);

}  // namespace clinic
