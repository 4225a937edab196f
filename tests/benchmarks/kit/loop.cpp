// The student's loop, from a save to a built program and to a verdict, against GCC and ten
// repetitions of Google Benchmark.
#include <algorithm>

#include "benchmark.hpp"
#include "harness/contract/quantile.hpp"
#include "harness/judge/exercise_build.hpp"
#include "recipes.hpp"

namespace clinic::benchmarks {
namespace {

constexpr int kChecks = 3;
constexpr Seconds kMedianVerdict{6};

struct Loop {
  Seconds built;
  Seconds verdict;
};

/// The medians of some checks, each timed from the start of the command.
Loop time_checks(const SessionOptions& session_options, const LabSpec& lab) {
  const TemporaryDirectory work;
  copy_solution(work.path(), lab);
  const fs::path file = work.path() / "result.json";
  std::vector<double> built;
  std::vector<double> verdicts;
  for (int i = 0; i < kChecks; ++i) {
    const Seconds whole = time_command(make_clinic_command(
        session_options, {"check", lab.id, "--work", work.path(), "--json", file}));
    const nlohmann::json result = nlohmann::json::parse(read_file(file)).at("labs").at(0);
    verdicts.push_back(whole.count());
    built.push_back(whole.count() - result.at("seconds").get<double>() +
                    result.at("build_seconds").get<double>());
  }
  return {Seconds(median(built)), Seconds(median(verdicts))};
}

/// GCC gets the kit's definitions, directories and optimisation. It keeps the kit's linker, which
/// is faster than its own.
BuildCommands make_gcc_commands(BuildCommands kit_commands, const fs::path& source,
                                const fs::path& program) {
  std::vector<std::string> compile = {get_peers_prefix() / "bin/g++", "-c", source, "-o",
                                      program.string() + ".o"};
  for (size_t i = 1; i < kit_commands.compile.size(); ++i) {
    const std::string& argument = kit_commands.compile[i];
    const auto has_prefix = [&](const char* option) { return argument.starts_with(option); };
    if (std::ranges::any_of(std::array{"-D", "-I", "-O", "-std=", "-isystem", "-fopenmp"},
                            has_prefix) ||
        kit_commands.compile[i - 1] == "-isystem")
      compile.push_back(argument);
  }
  return {compile, retarget_commands(std::move(kit_commands), source, program).link};
}

Loop time_peer(const SessionOptions& session_options, const LabSpec& lab) {
  const FileLock timing_lock = acquire_timing_lock();
  const TemporaryDirectory temporary_directory;
  const fs::path starter = get_program_path(get_checkout(), lab, Variant::kStarter, Device::kCpu);
  const fs::path exercise = temporary_directory.path() / "exercise";
  const BuildCommands commands = make_gcc_commands(
      read_build_commands(starter), copy_solution(temporary_directory.path(), lab), exercise);
  const Seconds built = time_command({commands.compile, get_build_root()}) +
                        time_command({commands.link, get_build_root()});

  Seconds verdict = built;
  for (const fs::path& program : {starter, exercise}) {
    RunOptions choices = session_options.run_options;
    choices.knobs = get_recipe(lab).default_knobs;
    Command command{to_arguments({.run_options = choices})};
    command.arguments.insert(command.arguments.begin(), {program, "--benchmark_repetitions=10"});
    verdict += time_command(command);
  }
  return {built, verdict};
}

}  // namespace

void compare_loop(Benchmark& benchmark) {
  std::vector<double> verdicts;
  for (const LabSpec& lab : benchmark.labs) {
    build_targets(get_checkout(), {lab.id + "-starter"}, benchmark.progress);
    benchmark.progress.show(lab.id + ": three checks");
    const Loop ours = time_checks(benchmark.session_options, lab);
    benchmark.progress.show(lab.id + ": GCC, and ten repetitions");
    const Loop peer = time_peer(benchmark.session_options, lab);
    benchmark.report(
        {"save to built, " + lab.id, "s", 8, {{ours.built.count(), peer.built.count()}}});
    benchmark.report(
        {"save to verdict, " + lab.id, "s", 5, {{ours.verdict.count(), peer.verdict.count()}}});
    verdicts.push_back(ours.verdict.count());
  }
  benchmark.report({"save to verdict, median against 6 s",
                    "s",
                    1,
                    {{median(verdicts), kMedianVerdict.count()}}});
}

}  // namespace clinic::benchmarks
