// Isolates a submission from the solutions, the class's records and other students' work.
#pragma once

#include "harness/app/checkout.hpp"
#include "harness/sandbox/sandbox.hpp"

namespace clinic {

/// Chooses the sandbox mode for `trust_level`. If the code runs as another user on a host that has
/// more than one submission, also hides the solutions, `secret_paths`, and the exercises in and
/// beside the work directory, and prints what it changed. Throws Error if no mode is strong enough.
SandboxChoice prepare_sandbox(const Checkout& checkout, TrustLevel trust_level,
                              const Paths& secret_paths = {});

}  // namespace clinic
