// The isolation mechanisms of the sandbox. Results record the one that was used.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clinic {

enum class SandboxMode : uint8_t {
  kFull,       ///< Landlock and all other restrictions are required.
  kNamespace,  ///< Like kFull, with a private mount namespace instead of Landlock.
  kOtherUser,  ///< A per-job unprivileged user, plus the restrictions that the kernel supports.
  kPartial,    ///< Only the restrictions that the kernel supports.
};

constexpr const char* to_string(SandboxMode mode) {
  constexpr std::array kNames = {"full", "namespace", "other_user", "partial"};
  return kNames.at(static_cast<size_t>(mode));
}

}  // namespace clinic
