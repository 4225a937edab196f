#include "harness/app/paths.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace clinic {

fs::path get_source_root() { return CLINIC_SOURCE_DIR; }

fs::path get_build_root() { return CLINIC_BUILD_DIR; }

fs::path get_state_directory() {
  if (!is_container_image()) return get_build_root().parent_path();
  fs::path directory = fs::temp_directory_path() / fmt::format("torch-clinic-{}", ::geteuid());
  fs::create_directory(directory);
  return directory;
}

bool is_container_image() { return fs::exists(get_build_root().parent_path() / "sealed"); }

bool is_handout(const fs::path& root) { return !fs::exists(root / "instructor"); }

}  // namespace clinic
