#include "harness/runtime/judge_channel.hpp"

#include <unistd.h>

#include <cstdlib>

#include "platform/error.hpp"
#include "platform/process.hpp"

namespace clinic {
namespace {

/// Retries `transfer` on EINTR, which a profiler's signals cause. Returns the byte count.
template <typename Transfer>
ssize_t retry_on_interrupt(Transfer transfer) {
  const ssize_t count = TEMP_FAILURE_RETRY(transfer());
  if (count <= 0) throw Error("the channel to the judge is closed");
  return count;
}

}  // namespace

bool is_judged() { return std::getenv(kJudgedVariable) != nullptr; }

void send_to_judge(const Message& message) {
  if (!is_judged()) return;
  const std::string line = encode(message);
  for (std::string_view remaining = line; !remaining.empty();) {
    remaining.remove_prefix(retry_on_interrupt(
        [&] { return ::write(kChannelDescriptor, remaining.data(), remaining.size()); }));
  }
}

void mark_phase(const std::string& phase) {
  if (!is_judged()) return;
  send_to_judge(PhaseMark{phase, Clock::now().time_since_epoch(), get_own_peak_memory()});
  char reply = 0;
  retry_on_interrupt([&] { return ::read(kChannelDescriptor, &reply, 1); });
}

}  // namespace clinic
