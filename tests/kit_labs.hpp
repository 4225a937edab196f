// Loads the kit's lab catalogue, for tests that require specific labs.
#pragma once

#include "harness/course/catalogue.hpp"
#include "platform/files.hpp"

namespace clinic {

inline Catalogue load_kit_catalogue() { return Catalogue(fs::path(CLINIC_SOURCE_DIR) / "labs"); }

}  // namespace clinic
