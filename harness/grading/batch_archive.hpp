// Extracts a submission batch that is a single archive.
#pragma once

#include <map>
#include <string>

#include "platform/files.hpp"

namespace clinic {

/// Maps the destination path of each source file or archive that failed to extract to the cause.
using UnpackFailures = std::map<fs::path, std::string>;

/// Extracts `archive` into `output_directory`. Names are decoded with decode_file_name(), and
/// shortened if too long for a file system. A file that fails to extract leaves an empty
/// placeholder, if its name permits. Throws Error if `archive` is corrupt or exceeds the limits.
UnpackFailures unpack_batch_archive(const fs::path& archive, const fs::path& output_directory);

}  // namespace clinic
