// Authoring API: provides kGpuActivityMissingReason. Labs include this path, so it must not move.
#pragma once

#include "harness/probes/gpu_activity_probe.hpp"  // IWYU pragma: export
