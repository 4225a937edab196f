#include "harness/app/exit_status.hpp"

#include <fmt/format.h>

#include <csignal>

#include "harness/contract/subject_failure.hpp"
#include "harness/report/text.hpp"
#include "platform/interrupt.hpp"

namespace clinic {

int run_main(const std::function<ExitStatus()>& command) {
  constexpr int kSignalStatusBase = 128;
  defer_interrupts();
  try {
    return static_cast<int>(command());
  } catch (const Interrupted& interrupted) {
    // `watch` cancels a stale check with SIGTERM, and prints its own message.
    if (interrupted.signal != SIGTERM) std::fputs("clinic: interrupted\n", stderr);
    return kSignalStatusBase + interrupted.signal;
  } catch (const SubjectFailure& failure) {
    // Only from `demo` and `report`, when a starter or a solution fails.
    constexpr size_t kMaxOutputLines = 30;
    fmt::print(stderr, "{}clinic: {}\n", format_excerpt(failure.output, kMaxOutputLines),
               sanitise_text(failure.what()));
    return static_cast<int>(ExitStatus::kUsage);
  } catch (const std::exception& error) {
    fmt::print(stderr, "clinic: {}\n", sanitise_text(error.what()));
    return static_cast<int>(ExitStatus::kUsage);
  }
}

}  // namespace clinic
