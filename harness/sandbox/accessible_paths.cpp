#include "harness/sandbox/restrictions.hpp"

namespace clinic {

std::map<std::filesystem::path, Access> list_accessible_paths(const Policy& policy) {
  std::map<std::filesystem::path, Access> paths = {{"/dev/null", Access::kReadAndWriteDevice}};
  for (const auto& path : policy.readable) paths[path] = Access::kRead;
  for (const auto& path : policy.writable) paths[path] = Access::kReadAndWrite;
  if (policy.role == Role::kTool) return paths;
  for (const char* path : {"/dev/random", "/dev/urandom", "/sys/devices/system"})
    paths[path] = Access::kRead;
  if (policy.role != Role::kGpuRun) return paths;
  paths["/sys"] = Access::kRead;
  for (const auto& device : std::filesystem::directory_iterator("/dev")) {
    const std::string name = device.path().filename();
    if (name.starts_with("nvidia") || name == "dxg") paths[device] = Access::kReadAndWriteDevice;
  }
  return paths;
}

}  // namespace clinic
