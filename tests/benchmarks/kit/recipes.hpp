// How each lab's solution is run and read, beside Python, its floor and the bare loop.
#pragma once

#include <optional>

#include "harness/contract/run_record.hpp"

namespace clinic::benchmarks {

/// The least that a solution's work could cost.
struct Floor {
  enum class Kind : uint8_t {
    kStarter,       ///< The starter, with knobs at which it has no performance problem.
    kSolution,      ///< The solution, with knobs that take its problem away.
    kPatched,       ///< The solution with the lab's diff in floors/, which leaves only the compute.
    kModelAndRead,  ///< The model's own time in the same run, and one read's latency.
    kLinkAndEpoch,  ///< A later epoch of the same run, and on a cold start the download.
    kTensors        ///< The solution's peak with tiny tensors, and the bytes by which they grow.
  };
  Kind kind;
  Knobs knobs;
};

struct Recipe {
  /// Those of a run that does the lab's whole job once.
  Knobs default_knobs;
  /// Besides those, against Python and the floor on a CPU.
  Knobs compared_knobs;
  /// Time is counted from this step on, where the lab's own clock starts.
  size_t first_step = 0;
  /// Of a lab about memory: the phase at whose end the peak is read.
  std::string peak_phase;
  /// Whether loading or dispatch takes most of the time, as opposed to kernels that both share.
  bool should_lead = false;
  /// Of another program in solutions/, which goes beyond the smallest fix.
  std::string tuned;
  Floor floor;
  /// The run that a check times, as its trial, its name, and the phases from `first_step` on.
  struct Timed {
    std::string trial;
    std::string run;
    std::vector<std::string> phases;
  };
  std::optional<Timed> timed;
};

/// Throws for a lab that is not the kit's.
const Recipe& get_recipe(const LabSpec& lab);

/// Milliseconds for each step, or mebibytes above a bare process.
double compute_cost(const Recipe& recipe, const RunRecord& run, const std::string& peak_phase);
const char* get_unit(const Recipe& recipe);

double sum_milliseconds(const std::vector<double>& series, size_t first_step);

}  // namespace clinic::benchmarks
