// Each solution against the least that its work could cost.
#include <fmt/format.h>

#include "harness/contract/quantile.hpp"
#include "lab_runner.hpp"

namespace clinic::benchmarks {
namespace {

constexpr double kFloorGoal = 1 / 1.2;

double measure_cost(LabRunner& runner, const fs::path& program, const Knobs& changes = {}) {
  const Recipe& recipe = get_recipe(runner.lab());
  return compute_cost(recipe, runner.run(program, {.knobs = runner.knobs(changes)}),
                      recipe.peak_phase);
}

Costs compare_to_model_and_read(LabRunner& runner) {
  const Series series =
      runner.run(runner.program(Variant::kSolution), {.knobs = runner.knobs()}).series;
  const auto steps = static_cast<double>(series.at(kStepSeries).size());
  return {sum_milliseconds(series.at(kStepSeries), 0) / steps,
          (sum_milliseconds(series.at("model_ms"), 0) + runner.lab().latency.count()) / steps};
}

/// Of the first epoch.
Costs compare_to_link_and_epoch(LabRunner& runner, bool is_cold) {
  if (is_cold) runner.clear_cache();
  const RunRecord run = runner.run(runner.program(Variant::kSolution), {.knobs = runner.knobs()});
  return {run.phase("epoch 1").seconds,
          run.phase("epoch 2").seconds + (is_cold ? runner.lab().transfer_time.count() : 0)};
}

/// Most of a small run's memory is libtorch's own code, which no fix can do without.
Costs compare_to_tensors(LabRunner& runner) {
  const Recipe& recipe = get_recipe(runner.lab());
  const fs::path solution = runner.program(Variant::kSolution);
  const auto measure_tensor_peak = [&](const Knobs& changes) {
    const RunRecord run =
        runner.run(solution, {.knobs = runner.knobs(changes), .probes = {"tensors"}});
    return quantile(run.series.at("tensor_mib"), 1);
  };
  return {measure_cost(runner, solution), measure_cost(runner, solution, recipe.floor.knobs) +
                                              measure_tensor_peak({}) -
                                              measure_tensor_peak(recipe.floor.knobs)};
}

std::vector<Row> measure(LabRunner& runner) {
  using enum Floor::Kind;
  const Recipe& recipe = get_recipe(runner.lab());
  const Floor& floor = recipe.floor;
  const auto row = [&](std::vector<Costs> rounds) {
    return Row{"floor, " + runner.lab().id, get_unit(recipe), kFloorGoal, std::move(rounds)};
  };
  if (floor.kind == kTensors) return {row({compare_to_tensors(runner)})};
  if (floor.kind == kModelAndRead)
    return {row(measure_rounds([&] { return compare_to_model_and_read(runner); }))};
  if (floor.kind == kLinkAndEpoch) {
    const auto start = [&](bool is_cold) {
      return Row{fmt::format("floor, {}, {}", runner.lab().id, is_cold ? "cold" : "warm"), "s",
                 kFloorGoal,
                 measure_rounds([&] { return compare_to_link_and_epoch(runner, is_cold); })};
    };
    return {start(true), start(false)};
  }
  const fs::path solution = runner.program(Variant::kSolution);
  fs::path floor_program = floor.kind == kStarter ? runner.program(Variant::kStarter) : solution;
  if (floor.kind == kPatched)
    floor_program =
        runner.build_patched(get_benchmarks_directory() / "floors" / (runner.lab().id + ".diff"));
  return {row(measure_rounds([&] {
    return Costs{measure_cost(runner, solution), measure_cost(runner, floor_program, floor.knobs)};
  }))};
}

}  // namespace

void compare_floors(Benchmark& benchmark) {
  for (const LabSpec& lab : benchmark.labs) {
    LabRunner runner(benchmark.session_options, lab);
    benchmark.progress.show(lab.id + ": its floor");
    for (const Row& row : measure(runner)) benchmark.report(row);
  }
}

}  // namespace clinic::benchmarks
