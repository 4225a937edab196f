// Counts all operator calls.
#include "harness/probes/call_counter.hpp"

namespace clinic {

std::unique_ptr<Probe> make_operator_probe() {
  return std::make_unique<CallCounter>("operators", [](const at::RecordFunction&) { return true; });
}

}  // namespace clinic
