// A lab's recordings: result files of `clinic run --starter` from hardware that shows its symptom.
#pragma once

#include <optional>
#include <vector>

#include "harness/results/result.hpp"
#include "platform/files.hpp"

namespace clinic {

/// Returns the JSON files in the lab's recordings/ directory, in order of name.
std::vector<fs::path> list_recordings(const LabSpec& lab);

/// Returns the first recording of this revision of `lab` that shows the symptom, if this machine
/// cannot show it on `device`. Throws Error, with the file's name, if a recording is corrupt.
std::optional<Recording> find_recording(const LabSpec& lab, Device device);

}  // namespace clinic
