// Authoring API: provides subnormal_share(). Labs include this path, so it must not move.
#pragma once

#include "harness/probes/subnormal_probe.hpp"  // IWYU pragma: export
