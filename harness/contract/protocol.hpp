// The messages from a lab program to the judge: one JSON object per line, on the process's channel.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "platform/units.hpp"

namespace clinic {

/// Set in a program's environment when the judge runs it.
constexpr const char* kJudgedVariable = "CLINIC_JUDGED";
/// Set when it runs under `clinic run --debug`.
constexpr const char* kDebuggedVariable = "CLINIC_DEBUGGED";

/// The first phase. It begins before any student code, static initialisers included.
constexpr const char* kInitPhase = "init";
/// The program re-executes itself to apply the exercise's environment. Another init phase follows.
constexpr const char* kRestartPhase = "restart";
/// The phase in which the GPU driver is loaded and the CUDA context is created.
constexpr const char* kDeviceStartPhase = "device start-up";
/// The phase between the preceding ones and the lab's first phase.
constexpr const char* kSetUpPhase = "set-up";
/// By convention the lab's last phase, in which it saves evidence.
constexpr const char* kShutDownPhase = "shut-down";
/// The last phase, after the lab's own.
constexpr const char* kWrapUpPhase = "wrap-up";
/// The mark that ends the last phase.
constexpr const char* kEndMark = "end";
/// The series that every run has.
constexpr const char* kStepSeries = "step_ms";

/// Begins each line of a backtrace in a program's output. An offset follows, and for a frame in a
/// library, that library's name and any symbol.
constexpr std::string_view kFrameTag = "[clinic frame] ";

/// Begins the line that the GPU smoke test prints before each step. The step's name follows.
constexpr std::string_view kSmokeStepTag = "[clinic step] ";

/// Marks the start of a phase. The program blocks until the judge acknowledges with one byte, so
/// that it is idle while the judge samples it.
struct PhaseMark {
  std::string phase;
  Seconds clock;              ///< The program's own steady clock.
  Mebibytes peak_memory = 0;  ///< A fallback for kernels that do not report VmHWM to the judge.
};

using Series = std::map<std::string, std::vector<double>>;

/// A named value that the referee reports.
struct Measurement {
  std::string name;
  std::optional<double> value;  ///< Empty if the trial is inconclusive; `note` gives the reason.
  std::string note;
};

/// The name of a Measurement that has only a note, which is shown regardless of the verdict.
constexpr const char* kCaution = "caution";

/// The name of a Measurement whose note warns the lab's author of unverified steps.
constexpr const char* kUnverifiedSteps = "unverified_steps";

/// Reports that the referee cannot read a run's evidence, which counts as a failure of that run.
struct ValidationError {
  std::string reason;
};

using Message = std::variant<PhaseMark, Series, Measurement, ValidationError>;

/// Returns `message` as one line of JSON, including the newline.
std::string encode(const Message& message);

/// Parses a line that encode() wrote. Throws Error for any other `line`.
Message decode(const std::string& line);

}  // namespace clinic
