// Detects CPU emulation (such as an x86-64 image on Apple silicon) and gVisor.
#pragma once

#include <string>

namespace clinic {

/// Returns the emulator's name, or "" on a native CPU. Virtualization is not emulation.
const std::string& find_emulator();

/// Returns whether the kernel is gVisor, which runs in user space.
bool is_gvisor();

/// Returns the factor for memory limits. gVisor makes memory resident in blocks of up to 2 MiB.
int get_memory_multiplier();

/// Returns the factor for timeouts: 1 on a native CPU.
int get_timeout_multiplier();

}  // namespace clinic
