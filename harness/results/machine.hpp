// The description of the machine that a result was measured on.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/contract/lab_spec.hpp"
#include "platform/sandbox_mode.hpp"

namespace clinic {

struct Machine {
  std::string cpu;
  int cores = 0;  ///< Usable cores, limited by CPU affinity and quota.
  std::string system;
  std::map<std::string, std::string> versions;
  std::string gpu;  ///< Empty without --device cuda.
  SandboxMode sandbox_mode = SandboxMode::kFull;
  std::optional<Mebibytes> memory_limit;  ///< The cgroup's limit.
  std::string emulator;                   ///< Empty on a native CPU.
};

/// Returns the model name of the machine's CPU or GPU, without the driver's version.
inline std::string get_device_model(const Machine& machine, Device device) {
  return device == Device::kCpu ? machine.cpu : machine.gpu.substr(0, machine.gpu.find(" (driver"));
}

}  // namespace clinic
