// Repeats the checks of every starter and solution under load, and counts their verdicts.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <sched.h>

#include <future>
#include <list>
#include <random>

#include "harness/course/catalogue.hpp"
#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "platform/process_stats.hpp"

namespace clinic {
namespace {

using nlohmann::json;

struct Condition {
  const char* name;
  double max_inconclusive_fraction;
  int loads_per_core = 0;
  bool in_bursts = false;
  bool pins_checks = false;
};

constexpr std::array<Condition, 4> kConditions = {
    {{"idle", 0.02},
     {.name = "busy", .max_inconclusive_fraction = 0.15, .loads_per_core = 1},
     {.name = "bursts", .max_inconclusive_fraction = 0.15, .loads_per_core = 2, .in_bursts = true},
     {.name = "shared-core",
      .max_inconclusive_fraction = 0.15,
      .loads_per_core = 1,
      .pins_checks = true}}};

/// Spins forever. With `in_bursts`, alternates spinning and sleeping for 0.2 to 2 s each; the fixed
/// seed synchronises all load processes.
[[noreturn]] void generate_load(bool in_bursts) {
  std::mt19937 random(1);
  std::uniform_real_distribution duration(0.2, 2.0);
  for (auto deadline = Clock::now() + Seconds(0);;) {
    deadline += Seconds(duration(random));
    while (Clock::now() < deadline) {
    }
    if (in_bursts) std::this_thread::sleep_until(deadline += Seconds(duration(random)));
  }
}

Command pin_to_core(Command command, int core) {
  command.arguments.insert(command.arguments.begin(), {"taskset", "-c", std::to_string(core)});
  return command;
}

json check_once(const Command& clinic, const std::string& lab, const std::string& subject) {
  const TemporaryDirectory temporary_directory;
  Command command = clinic;
  const fs::path file = temporary_directory.path() / "result.json";
  command.arguments.insert(command.arguments.end(), {"check", lab, "--" + subject, "--json", file});
  const CompletedProcess completed = run_command(command, Seconds::max());
  if (!fs::exists(file)) throw Error("the check of {} gave no verdict: {}", lab, completed.output);
  const json document = json::parse(read_file(file));
  json result = document.at("labs").at(0);
  result.erase("series");
  result["seed"] = document.at("seed");
  fmt::print(stderr, "{} {}: {}, {} points\n", lab, subject, result["verdict"].get<std::string>(),
             result["score"].get<double>());
  return result;
}

/// Runs one worker for each of `programs`. They share one queue of checks.
json run_checks(const Condition& condition, int round_count, const std::vector<LabSpec>& labs,
                std::vector<std::string> programs) {
  const std::vector<int> cores = get_allowed_cores();
  programs.resize(condition.loads_per_core == 0 ? 1 : std::min(programs.size(), cores.size()));
  std::list<Process> loads;
  for (size_t core = 0; core < (condition.pins_checks ? programs.size() : cores.size()); ++core) {
    const Command load{
        {fs::read_symlink("/proc/self/exe"), condition.in_bursts ? "--burst" : "--spin"}};
    for (int i = 0; i < condition.loads_per_core; ++i)
      loads.emplace_back(pin_to_core(load, cores[core]));
  }

  std::vector<json> results(round_count * labs.size() * 2);
  std::atomic<size_t> next_index = 0;
  std::vector<std::future<void>> workers;
  workers.reserve(programs.size());
  for (size_t worker = 0; worker < programs.size(); ++worker) {
    const Command unpinned{{programs[worker]}};
    workers.push_back(std::async(
        std::launch::async,
        [&, clinic = condition.pins_checks ? pin_to_core(unpinned, cores[worker]) : unpinned] {
          for (size_t i = next_index++; i < results.size(); i = next_index++) {
            results[i] = check_once(clinic, labs[i / 2 % labs.size()].id,
                                    i % 2 == 0 ? "starter" : "solution");
          }
        }));
  }
  for (auto& worker : workers) worker.get();
  return results;
}

/// Returns false if `results` miss a goal of `condition`.
bool print_condition_row(const Condition& condition, const json& results) {
  int starters_rewarded = 0;
  int solutions_failed = 0;
  int inconclusive = 0;
  double lost_fraction_sum = 0;
  double seconds = 0;
  for (const json& result : results) {
    const bool is_starter = result.at("subject") == "starter";
    starters_rewarded += is_starter && result.at("score") > 0 ? 1 : 0;
    solutions_failed += !is_starter && result.at("verdict") == "fail" ? 1 : 0;
    inconclusive += result.at("verdict") == "inconclusive" ? 1 : 0;
    lost_fraction_sum += result.at("lost_share").get<double>();
    seconds += result.at("seconds").get<double>();
  }
  const auto check_count = static_cast<double>(results.size());
  fmt::print("| {} | {} | {} | {} | {} | {:.0f}% | {:.1f} s |\n", condition.name, results.size(),
             starters_rewarded, solutions_failed, inconclusive,
             100 * lost_fraction_sum / check_count, seconds / check_count);
  std::fflush(stdout);
  return starters_rewarded + solutions_failed == 0 &&
         inconclusive <= condition.max_inconclusive_fraction * check_count;
}

int run_benchmark(int argc, char** argv) {
  int round_count = 7;
  std::vector<std::string> all_names;
  all_names.reserve(kConditions.size());
  for (const Condition& condition : kConditions) all_names.emplace_back(condition.name);
  std::vector<std::string> names = all_names;
  std::vector<std::string> programs = {CLINIC_PROGRAM};
  std::vector<std::string> lab_names;
  fs::path file;
  CLI::App app("Counts the verdicts of starters and solutions under load.");
  app.add_option("CONDITION", names, "By default, all")->check(CLI::IsMember(all_names));
  app.add_option("--rounds", round_count, "Checks of each starter and solution, in each condition")
      ->check(CLI::PositiveNumber);
  app.add_option("--clinic", programs,
                 "Built clinic programs, one for each checkout, which check in parallel under load")
      ->check(CLI::ExistingFile);
  app.add_option("--labs", lab_names, "By default, all")->delimiter(',');
  app.add_option("--json", file, "Also write every result to this file");
  app.add_flag_callback("--spin", [] { generate_load(false); })->group("");
  app.add_flag_callback("--burst", [] { generate_load(true); })->group("");
  CLI11_PARSE(app, argc, argv);

  defer_interrupts();
  fmt::print(
      "| Condition | Checks | Starters with any points | Solutions failed | Inconclusive | Time "
      "lost | Mean check |\n"
      "|---|---|---|---|---|---|---|\n");
  const auto labs = Catalogue(fs::path(CLINIC_SOURCE_DIR) / "labs").read_graded_labs(lab_names);
  json results_by_condition;
  bool meets_goals = true;
  for (const Condition& condition : kConditions) {
    if (std::ranges::count(names, condition.name) == 0) continue;
    results_by_condition[condition.name] = run_checks(condition, round_count, labs, programs);
    meets_goals &= print_condition_row(condition, results_by_condition[condition.name]);
    if (!file.empty()) replace_file(file, results_by_condition.dump(1));
  }
  return meets_goals ? 0 : 1;
}

}  // namespace
}  // namespace clinic

int main(int argc, char** argv) {
  try {
    return clinic::run_benchmark(argc, argv);
  } catch (const clinic::Interrupted&) {
    return 130;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
