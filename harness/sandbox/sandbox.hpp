// Starts programs in the sandbox. judge/judge.hpp describes the processes of a check, and
// docs/trust.md the threat model.
#pragma once

#include <optional>
#include <string>

#include "harness/sandbox/policy.hpp"
#include "platform/process.hpp"

namespace clinic {

/// Returns why `sandbox_mode` cannot be applied on this host or cannot hide `hidden`, or nullopt.
std::optional<std::string> find_sandbox_problem(SandboxMode sandbox_mode = SandboxMode::kFull,
                                                const Paths& hidden = {});

/// Whose code is to be run.
enum class TrustLevel : uint8_t { kSelf, kOther, kOtherInOwnContainer };

struct SandboxChoice {
  SandboxMode sandbox_mode = SandboxMode::kFull;
  std::string fallback_reason;  ///< Why no stronger mode is available. Empty for kFull.
};

/// Returns the strongest sandbox mode that this host supports. Throws Error, with advice, if that
/// is too weak for `trust_level`.
SandboxChoice choose_sandbox(TrustLevel trust_level);

/// For kOtherUser: removes other users' permissions from those of `paths` that exist, and returns
/// those that it changed. Throws Error if any is still readable.
Paths hide_from_other_users(const Paths& paths);

/// Returns a command that runs `command` under `policy`. The environment is reduced to an
/// allowlist, so that neither a secret nor an inherited OMP_NUM_THREADS reaches the program. HOME
/// and TMPDIR are the first writable directory.
Command wrap_in_sandbox(Command command, Policy policy);

}  // namespace clinic
