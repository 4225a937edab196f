// What the harness adds to a run that a check times.
#include <fmt/format.h>

#include <algorithm>

#include "harness/contract/quantile.hpp"
#include "lab_runner.hpp"

namespace clinic::benchmarks {
namespace {

constexpr double kOverheadGoal = 1 / 1.02;

Row measure(LabRunner& runner, const Recipe::Timed& timed, size_t first_step) {
  const std::vector<RunSpec>& runs = runner.lab().trial(timed.trial).runs;
  const RunSpec& spec = runs.at(std::ranges::find(runs, timed.run, &RunSpec::name) - runs.begin());
  const fs::path solution = runner.program(Variant::kSolution);
  const auto sum_step_times = [&](const RunRecord& run) {
    return sum_milliseconds(run.series.at(kStepSeries), first_step);
  };
  // Two processes differ by more than the goal. Within one, what lies between its steps is exact.
  std::vector<double> between_steps;
  const auto round = [&] {
    const RunRecord judged = runner.run(solution, spec);
    Milliseconds outside{0};
    for (const std::string& phase : timed.phases)
      outside += Seconds(judged.phase(phase).seconds + judged.phase(phase).lost_seconds);
    between_steps.push_back(outside.count() / sum_step_times(judged) - 1);
    return Costs{outside.count(), sum_step_times(runner.run_bare(solution, spec.knobs))};
  };
  round();  // Fills the lab's cache.
  Row row{"harness, " + runner.lab().id, "ms", kOverheadGoal, measure_rounds(round)};
  row.note =
      fmt::format("The harness takes {:.1f}% between the steps.", 100 * median(between_steps));
  return row;
}

}  // namespace

void compare_overhead(Benchmark& benchmark) {
  for (const LabSpec& lab : benchmark.labs) {
    const Recipe& recipe = get_recipe(lab);
    if (!recipe.timed) continue;
    LabRunner runner(benchmark.session_options, lab);
    benchmark.progress.show(lab.id + ": with and without the harness");
    benchmark.report(measure(runner, *recipe.timed, recipe.first_step));
  }
}

}  // namespace clinic::benchmarks
