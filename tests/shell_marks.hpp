// Shell functions with which a bash script can mock a lab program.
#pragma once

#include <fmt/format.h>

#include <string>

#include "platform/units.hpp"

namespace clinic {

/// Returns bash definitions of `mark PHASE` and `steps MILLISECONDS`. Neither forks a process.
inline std::string get_shell_mark_functions() {
  // A shell cannot read the steady clock, only the wall clock.
  const auto offset =
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  return fmt::format("offset={}", offset / std::chrono::microseconds(1)) + R"(
    mark() {
      echo "{\"mark\": \"$1\", \"clock\": $((${EPOCHREALTIME/[.,]} - offset))e-6}" >&3
      read -r _ <&3
    }
    steps() { echo "{\"series\": {\"step_ms\": [$1]}}" >&3; }
  )";
}

}  // namespace clinic
