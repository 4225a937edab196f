// Each solution against the same work in Python, whose programs are in peers/.
#include <sys/prctl.h>

#include <span>

#include "harness/contract/allocator.hpp"
#include "harness/course/catalogue.hpp"
#include "lab_runner.hpp"
#include "platform/error.hpp"

namespace clinic::benchmarks {
namespace {

constexpr double kLead = 2;
constexpr double kTie = 0.95;

/// With a wheel, the very PyTorch that the kit is linked with.
Command make_python_command() {
  if (std::getenv("CLINIC_WHEEL") != nullptr) {
    const char* named = std::getenv("CLINIC_PYTHON");
    return {{named != nullptr ? named : "python3"}};
  }
  const fs::path tools = get_peers_prefix() / "bin";
  return {.arguments = {tools / "python"},
          .environment = {{"PATH", tools.string() + ":/usr/bin:/bin"}}};
}

/// `ours` is the run whose work the peer must repeat.
Command make_peer_command(const LabRunner& runner, const std::string& style, const RunRecord& ours,
                          const fs::path& temporary_directory) {
  const ProgramOptions options = runner.options(runner.knobs());
  const nlohmann::json job = {{"knobs", runner.lab().resolve_knobs(options.run_options.knobs)},
                              {"steps", ours.series.at(kStepSeries).size()},
                              {"seed", options.run_options.seed},
                              {"device", to_string(runner.lab().device)},
                              {"one_core", runner.lab().one_core},
                              {"style", style},
                              {"data", options.staged_data},
                              {"mirror", options.mirror_url},
                              {"cache", options.cache},
                              {"evidence", ours.evidence_directory}};
  Command command = make_python_command();
  const std::string script = fmt::format("peers/lab{:02}.py", get_lab_number(runner.lab().id));
  command.arguments.insert(command.arguments.end(),
                           {"-B", get_benchmarks_directory() / script, job.dump()});
  command.environment["TMPDIR"] = command.environment["TORCHINDUCTOR_CACHE_DIR"] =
      temporary_directory;
  if (const auto allocator = get_allocator_settings(runner.lab())) {
    command.environment["MALLOC_MMAP_THRESHOLD_"] = std::to_string(allocator->mmap_threshold);
    command.environment["MALLOC_TRIM_THRESHOLD_"] = std::to_string(allocator->trim_threshold);
    command.environment["MALLOC_ARENA_MAX"] = std::to_string(allocator->arenas);
  }
  return command;
}

/// Python pages some of libtorch's code in as it imports, where a C++ program does so as it trains.
Mebibytes get_peak_without_code(const RunRecord& run, const std::string& until) {
  Mebibytes peak = run.get_added_peak_memory(until);
  for (const PhaseRecord& phase : std::span(run.phases.data(), &run.phase(until) + 1))
    peak -= phase.paged_in;
  return peak;
}

/// Gives a row for the solution, one for any tuned program, and for memory one without code.
void compare(Benchmark& benchmark, LabRunner& runner, const std::string& style, double goal) {
  const Recipe& recipe = get_recipe(runner.lab());
  const bool on_gpu = runner.lab().device == Device::kCuda;
  Row row{fmt::format("{} Python, {}{}", style, runner.lab().id, on_gpu ? " on the GPU" : ""),
          get_unit(recipe), goal};
  Row tuned{row.name + ", tuned", row.unit, goal};
  Row without_code{row.name + ", without code", row.unit, goal};
  const bool has_tuned = !recipe.tuned.empty() && !on_gpu;
  if (has_tuned)
    build_targets(get_checkout(), {runner.lab().id + "-" + recipe.tuned}, benchmark.progress);
  benchmark.progress.show(row.name);

  const TemporaryDirectory temporary_directory;
  const fs::path solution = runner.program(Variant::kSolution);
  const RunSpec spec{.knobs = runner.knobs()};
  runner.run(solution, spec);  // Fills the lab's cache.
  row.rounds = measure_rounds([&] {
    const RunRecord ours = runner.run(solution, spec);
    const RunRecord peer =
        runner.run_other(make_peer_command(runner, style, ours, temporary_directory.path()));
    const double peer_cost = compute_cost(recipe, peer, "train");
    if (has_tuned) {
      const RunRecord faster = runner.run(solution.parent_path() / recipe.tuned, spec);
      tuned.rounds.push_back({compute_cost(recipe, faster, recipe.peak_phase), peer_cost});
    }
    if (!recipe.peak_phase.empty()) {
      without_code.rounds.push_back(
          {get_peak_without_code(ours, recipe.peak_phase), get_peak_without_code(peer, "train")});
      row.note =
          fmt::format("Above a bare process. In all: {:.0f} MiB, and Python {:.0f} MiB.",
                      ours.phase(recipe.peak_phase).peak_after, peer.phase("train").peak_after);
    }
    return Costs{compute_cost(recipe, ours, recipe.peak_phase), peer_cost};
  });
  for (const Row& each : {row, tuned, without_code}) {
    if (!each.rounds.empty()) benchmark.report(each);
  }
}

}  // namespace

void compare_python(Benchmark& benchmark) {
  ::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // As in a lab program. The peers inherit it.
  for (const LabSpec& lab : benchmark.labs) {
    LabRunner runner(benchmark.session_options, lab);
    const bool on_gpu = runner.lab().device == Device::kCuda;
    compare(benchmark, runner, "eager", on_gpu || get_recipe(lab).should_lead ? kLead : kTie);
    if (on_gpu) compare(benchmark, runner, "compiled", 1);
    if (lab.id == "12-capstone") compare(benchmark, runner, "compiled", kLead);
  }
}

}  // namespace clinic::benchmarks
