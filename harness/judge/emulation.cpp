// The only file with architecture-specific code.
#include "harness/judge/emulation.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <fstream>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "platform/process_stats.hpp"

namespace clinic {
namespace {

#ifdef __x86_64__
/// Returns the bytes of EAX, EBX, ECX and EDX for the CPUID `leaf`.
std::string query_cpuid(unsigned leaf) {
  std::array<unsigned, 4> registers{};
  __cpuid(leaf, registers[0], registers[1], registers[2], registers[3]);
  const auto text = std::bit_cast<std::array<char, sizeof registers>>(registers);
  return {text.begin(), text.end()};
}

std::string find_emulator_by_cpuid() {
  constexpr unsigned kHypervisorName = 0x4000'0000;
  constexpr unsigned kBrandName = 0x8000'0002;
  if (query_cpuid(kHypervisorName).ends_with("TCGTCGTCGTCG")) return "QEMU";
  return query_cpuid(kBrandName).starts_with("VirtualApple") ? "Rosetta" : "";
}
#else
std::string find_emulator_by_cpuid() { return ""; }
#endif

/// A user-mode emulator intercepts uname(), but not /proc/sys/kernel/arch (Linux 6.1 and later).
std::string find_emulator_by_kernel_architecture() {
  utsname reported{};
  ::uname(&reported);
  std::string kernel_architecture;
  std::ifstream("/proc/sys/kernel/arch") >> kernel_architecture;
  return kernel_architecture.empty() || kernel_architecture == reported.machine
             ? ""
             : "a program on " + kernel_architecture;
}

}  // namespace

const std::string& find_emulator() {
  static const std::string name = [] {
    const std::string declared = find_emulator_by_cpuid();
    return declared.empty() ? find_emulator_by_kernel_architecture() : declared;
  }();
  return name;
}

bool is_gvisor() {
  // Linux always reports VmHWM, and gVisor does not.
  static const bool lacks_peak = get_memory_usage(::getpid()).value_or(MemoryUsage{}).peak == 0;
  return lacks_peak;
}

int get_memory_multiplier() {
  constexpr int kGvisorMultiplier = 4;
  return is_gvisor() ? kGvisorMultiplier : 1;
}

int get_timeout_multiplier() {
  constexpr int kEmulationMultiplier = 60;
  return find_emulator().empty() ? 1 : kEmulationMultiplier;
}

}  // namespace clinic
