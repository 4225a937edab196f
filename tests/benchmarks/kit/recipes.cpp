#include "recipes.hpp"

#include <numeric>

#include "platform/error.hpp"

namespace clinic::benchmarks {

const Recipe& get_recipe(const LabSpec& lab) {
  using enum Floor::Kind;
  using Timed = Recipe::Timed;
  static const std::map<std::string, Recipe> recipes = {
      {"01-denormals",
       {.compared_knobs = {{"steps", 1000}},
        .first_step = 5,
        .should_lead = true,
        .tuned = "solution_tuned",
        .floor = Floor{kStarter, {{"steps", 200}}},
        .timed = Timed{"timing", "early", {"train"}}}},
      {"02-loader-stalls",
       {.should_lead = true,
        .floor = Floor{kModelAndRead},
        .timed = Timed{"alone", "exercise", {"train"}}}},
      {"03-first-epoch",
       {.default_knobs = {{"epochs", 2}},
        .should_lead = true,
        .floor = Floor{kLinkAndEpoch},
        .timed = Timed{"warm", "warm", {"epoch 1", "epoch 2"}}}},
      {"04-small-batches",
       {.tuned = "solution_cuda",
        .floor = Floor{kPatched},
        .timed = Timed{"epoch", "exercise", {"train"}}}},
      {"05-encoder-memory",
       {.peak_phase = "train",
        .floor = Floor{kTensors, {{"batch_size", 1}, {"largest_side", 64}}},
        .timed = Timed{"timing", "exercise", {"warm-up", "train"}}}},
      {"06-hidden-syncs", {.peak_phase = "train", .floor = Floor{kTensors, {{"batch_size", 2}}}}},
      {"07-graph-in-eval",
       {.peak_phase = "validate",
        .floor = Floor{kTensors, {{"batch_size", 2}, {"validation_batch_size", 4}}}}},
      {"08-oversubscription",
       {.compared_knobs = {{"steps", 100}},
        .first_step = 1,
        .floor = Floor{kStarter, {{"host_cores", 1}}},
        .timed = Timed{"compare", "exercise", {"train"}}}},
      {"09-scalar-loops",
       {.first_step = 9,
        .floor = Floor{kPatched},
        .timed = Timed{"timing", "exercise", {"large"}}}},
      {"10-quadratic-attention",
       {.first_step = 2,
        .peak_phase = "train",
        .floor = Floor{kTensors, {{"length", 64}}},
        .timed = Timed{"compare", "exercise", {"train"}}}},
      {"11-dense-embedding",
       {.compared_knobs = {{"steps", 1000}},
        .first_step = 2,
        .should_lead = true,
        .floor = Floor{kSolution, {{"vocabulary", 1000}}},
        .timed = Timed{"timing", "exercise", {"train"}}}},
      {"12-capstone",
       {.compared_knobs = {{"steps", 200}},
        .first_step = 2,
        .should_lead = true,
        .tuned = "solution_tuned",
        .floor = Floor{kPatched},
        .timed = Timed{"compare", "exercise", {"train"}}}}};
  const auto found = recipes.find(lab.id);
  if (found == recipes.end()) throw Error("{} has no peer; bench takes labs 01 to 12", lab.id);
  return found->second;
}

double sum_milliseconds(const std::vector<double>& series, size_t first_step) {
  return std::reduce(series.begin() + static_cast<ptrdiff_t>(first_step), series.end());
}

double compute_cost(const Recipe& recipe, const RunRecord& run, const std::string& peak_phase) {
  if (!recipe.peak_phase.empty()) return run.get_added_peak_memory(peak_phase);
  const std::vector<double>& steps = run.series.at(kStepSeries);
  return sum_milliseconds(steps, recipe.first_step) /
         static_cast<double>(steps.size() - recipe.first_step);
}

const char* get_unit(const Recipe& recipe) { return recipe.peak_phase.empty() ? "ms" : "MiB"; }

}  // namespace clinic::benchmarks
