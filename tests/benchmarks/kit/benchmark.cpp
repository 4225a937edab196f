#include "benchmark.hpp"

#include <fmt/ranges.h>

#include "harness/course/workspace.hpp"
#include "platform/error.hpp"

namespace clinic::benchmarks {

fs::path get_benchmarks_directory() { return get_source_root() / "tests/benchmarks"; }

const fs::path& get_peers_prefix() {
  static const fs::path prefix = [] {
    const fs::path script = get_benchmarks_directory() / "with-peers";
    time_command({.arguments = {script, "true"}, .inherits_output = true});
    const CompletedProcess named =
        run_command({{script, "printenv", "CLINIC_PREFIX"}}, Seconds::max());
    return split_lines(named.output).at(0);
  }();
  return prefix;
}

Command make_clinic_command(const SessionOptions& session_options,
                            const std::vector<std::string>& arguments) {
  Command command{{get_source_root() / "clinic"}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.arguments.insert(command.arguments.end(),
                           {"--seed", std::to_string(session_options.run_options.seed), "--dataset",
                            session_options.run_options.dataset});
  export_course_file(session_options.checkout, command);
  return command;
}

Seconds time_command(const Command& command) {
  const auto start_time = Clock::now();
  const CompletedProcess done = run_command(command, Seconds::max());
  if (!done.succeeded()) {
    throw Error("{:.300} {}\n{}", fmt::to_string(fmt::join(command.arguments, " ")),
                done.exit.value().describe(), done.output);
  }
  return Clock::now() - start_time;
}

fs::path copy_solution(const fs::path& work_directory, const LabSpec& lab) {
  fs::path exercise = Workspace(work_directory).get_exercise_path(lab);
  fs::create_directories(exercise.parent_path());
  fs::copy_file(get_source_path(get_checkout(), lab, Variant::kSolution, Device::kCpu), exercise);
  return exercise;
}

std::vector<Costs> measure_rounds(const std::function<Costs()>& round) {
  constexpr size_t kMinRounds = 5;
  constexpr size_t kMaxRounds = 25;
  const auto deadline = Clock::now() + Seconds(10);
  std::vector<Costs> rounds;
  while (rounds.size() < kMinRounds || (rounds.size() < kMaxRounds && Clock::now() < deadline))
    rounds.push_back(round());
  return rounds;
}

}  // namespace clinic::benchmarks
