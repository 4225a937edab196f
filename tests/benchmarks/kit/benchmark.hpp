// What the parts of ./clinic bench share: the options, the peers' tools, and where rows go.
#pragma once

#include <functional>

#include "harness/app/kit_build.hpp"
#include "harness/app/lab_session.hpp"
#include "harness/app/timing_lock.hpp"
#include "platform/process.hpp"
#include "rows.hpp"

namespace clinic::benchmarks {

/// Returns a checkout with no course file, because a course may omit labs and add its own.
inline Checkout get_checkout() { return {.course_file = fs::path(), .work_directory = {}}; }

struct Benchmark {
  SessionOptions session_options{.checkout = get_checkout()};
  std::vector<LabSpec> labs;
  int students = 30;
  std::function<void(const Row&)> report;
  ProgressIndicator progress;
};

/// Each is in the file of its name.
void compare_loop(Benchmark& benchmark);
void compare_grading(Benchmark& benchmark);
void compare_python(Benchmark& benchmark);
void compare_floors(Benchmark& benchmark);
void compare_overhead(Benchmark& benchmark);

fs::path get_benchmarks_directory();
/// Returns the prefix of environment/peers.txt. The first call installs it.
const fs::path& get_peers_prefix();

/// Returns a ./clinic command with `arguments`, and the seed and data set of `session_options`.
Command make_clinic_command(const SessionOptions& session_options,
                            const std::vector<std::string>& arguments);
/// Throws unless the command succeeds.
Seconds time_command(const Command& command);

/// Copies the solution of `lab` into `work_directory` as its exercise, and returns the copy's path.
fs::path copy_solution(const fs::path& work_directory, const LabSpec& lab);

/// Calls `round` at least 5 times, and up to 25 times while the total is under 10 s.
std::vector<Costs> measure_rounds(const std::function<Costs()>& round);

}  // namespace clinic::benchmarks
