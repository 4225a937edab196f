// The exit statuses of `clinic`, and the conversion of exceptions to them.
#pragma once

#include <cstdint>
#include <functional>

namespace clinic {

enum class ExitStatus : uint8_t { kPass = 0, kFail = 1, kUsage = 2, kInconclusive = 3 };

/// Calls `command` and returns the value for main() to return. Prints any exception to stderr and
/// returns kUsage for it, or 128 plus the signal number for an interrupt.
int run_main(const std::function<ExitStatus()>& command);

}  // namespace clinic
