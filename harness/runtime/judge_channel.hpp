// The lab program's end of the channel to the judge. Without a judge, sending is a no-op.
#pragma once

#include "harness/contract/protocol.hpp"

namespace clinic {

bool is_judged();

void send_to_judge(const Message& message);

/// Ends the current phase and begins `phase`. Blocks until the judge has taken its measurements.
void mark_phase(const std::string& phase);

}  // namespace clinic
