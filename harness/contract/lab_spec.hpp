// The model of a lab's lab.toml: the trials to run, and the bounds on their measurements.
// docs/lab-toml.md describes each key.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/units.hpp"

namespace clinic {

using Knobs = std::map<std::string, int64_t>;

enum class Device : uint8_t { kCpu, kCuda };

constexpr const char* to_string(Device device) { return device == Device::kCpu ? "cpu" : "cuda"; }

/// The trial that `run` and `demo` perform.
constexpr const char* kObserveTrial = "observe";

/// The trial on edge inputs. Unless lab.toml defines it, it has one run of Workload::contract.
constexpr const char* kContractTrial = "contract";
/// The measurement of that trial: the count of inputs whose results differ from the starter's.
constexpr const char* kEdgeInputs = "edge_inputs";

/// The probes that a run may enable. harness/probes/probe.hpp describes each.
inline constexpr std::array kProbeNames = {"rss",        "heap",       "kernel",
                                           "tensors",    "workspace",  "operators",
                                           "host_reads", "subnormals", "gpu_activity"};

enum class Fault : uint8_t { kNone, kCut, kKill, kTwin, kDamageLargest, kDamageOthers, kDamageAll };

/// One execution of a lab program, in a new process.
struct RunSpec {
  std::string name;
  bool is_baseline = false;  ///< Runs the starter instead of the code being judged.
  Knobs knobs;
  std::vector<std::string> probes;
  bool plotted = false;
  std::string resumes;  ///< The name of an earlier run whose evidence this run may read.
  bool keeps_cache = false;
  Fault fault = Fault::kNone;
  bool may_fail = false;  ///< A failure is passed to the referee instead of aborting the check.
  int edition = 1;
  /// The time to transfer all files, which determines the link's bandwidth. If empty,
  /// LabSpec::transfer_time applies.
  std::optional<Seconds> transfer_time;
  bool is_contract = false;  ///< Runs Workload::contract instead of training.
};

/// A group of runs that the referee evaluates together.
struct TrialSpec {
  std::string name;
  bool alternates = false;  ///< Reverses the run order on every second repetition.
  std::vector<RunSpec> runs;
};

/// The name, display label and unit of a measurement.
struct Quantity {
  std::string name;
  std::string label;
  std::string unit;
};

/// A line plot of one series.
struct PlotSpec {
  Quantity quantity;
  std::string axis = "Step";  ///< The label of the x axis, which counts from 1.
  std::string limit;          ///< The name of a figure or check to draw as a horizontal line.
};

/// A bar chart of figures that have the same unit.
struct BarsSpec {
  std::string label;
  std::vector<std::string> figures;
};

/// Observations at several values of one knob.
struct SweepSpec {
  std::string knob;
  std::vector<int64_t> values;
  std::vector<std::string> figures;  ///< Plotted against the knob's value.
};

/// The measurements of the "gpu_activity" probe. `run` shows them if the observe trial enables it.
constexpr const char* kGpuBusy = "gpu_busy_share";
constexpr const char* kGpuLaunches = "launches_per_step";
constexpr const char* kGpuWaits = "syncs_per_step";

enum class CheckKind : uint8_t { kGate, kCause, kEffect };

const char* to_string(CheckKind kind);

struct Bound {
  bool is_upper = true;
  double value = 0;

  /// Returns whether `number` satisfies the bound, which is inclusive. Returns false for NaN.
  bool admits(double number) const { return is_upper ? number <= value : number >= value; }
};

/// Restricts a target to machines on which `probe` measures at least `minimum`.
struct Precondition {
  std::string probe;
  double minimum = 0;
  std::string otherwise;
};

struct CheckSpec {
  Quantity quantity;
  CheckKind kind = CheckKind::kGate;
  Device device = Device::kCpu;
  std::string trial;  ///< The trial that is repeated until this check is decided.
  Bound bound;
  double floor = 0;  ///< The best achievable value. Margins apply to the excess over it.
  int points = 0;
  bool noisy = false;
  bool timed = false;  ///< A duration or a ratio of durations. Implies `noisy`.
  bool provisional = false;
  std::optional<Precondition> precondition;
  std::string advice;

  bool is_unconditional() const { return !provisional && !precondition; }
  /// Returns the name used in results and course files. GPU checks have the prefix "cuda_", because
  /// they may share a quantity with a CPU check.
  std::string get_qualified_name() const {
    return (device == Device::kCuda ? "cuda_" : "") + quantity.name;
  }
};

/// Returns whether `check` is boolean, which lab.toml expresses as `min = 1` without a unit.
inline bool is_boolean_check(const CheckSpec& check) {
  return !check.bound.is_upper && check.bound.value == 1 && check.quantity.unit.empty();
}

/// The calibration that makes some provisional targets count on one device.
struct AppliedCalibration {
  Device device = Device::kCpu;
  std::string source;  ///< "course" or "kit".
  std::string model;
  std::string libtorch;
  std::string date;
  std::vector<std::string> targets;  ///< Values of CheckSpec::get_qualified_name().
};

enum class MirrorContent : uint8_t { kNothing, kFrames, kArchive };

/// A lab's specification for one device. The CPU specification owns the CUDA one.
struct LabSpec {
  std::filesystem::path directory;
  std::string id;
  int revision = 0;
  std::string title;
  std::string symptom;
  Device device = Device::kCpu;
  std::shared_ptr<const LabSpec> cuda;
  /// The lab at the scale of the original report, if known.
  std::shared_ptr<const LabSpec> original;
  std::string scale_note;  ///< Describes that scale. Set only in `original`.
  bool graded = true;
  int minutes = 0;  ///< The estimated time to solve the lab; 0 if unspecified.
  bool symptom_needs_gpu = false;
  std::optional<AppliedCalibration> calibration;  ///< Set by apply_calibrations().

  size_t samples = 0;
  int side = 0;
  MirrorContent mirror = MirrorContent::kNothing;
  Milliseconds latency{0};
  Seconds transfer_time{0};

  bool default_allocator = false;
  /// Freed tensors are unmapped, so RSS tracks them, at some cost in time.
  bool returns_memory = false;
  bool one_core = false;
  bool measures_threads = false;  ///< The targets depend on the cost of native Linux threads.
  std::vector<std::string> allowed_variables;
  /// Member functions that an exercise may not call, each with the reason.
  std::map<std::string, std::string> unsupported_methods;
  std::vector<std::string> phases;  ///< The phases that the workload marks, in order.
  Seconds time_limit{0};
  Mebibytes memory_limit = 0;            ///< Added to the process's initial resident memory.
  bool needs_large_write_limit = false;  ///< The models or data exceed the default write limits.

  Knobs knobs;
  std::vector<TrialSpec> trials;
  std::vector<CheckSpec> checks;
  std::vector<Quantity> figures;  ///< The measurements that the observe trial reports.
  std::vector<PlotSpec> plots;
  std::vector<BarsSpec> bars;
  std::optional<SweepSpec> sweep;
  std::string leaderboard;  ///< The check whose value ranks the class; may be empty.

  const LabSpec& on(Device requested) const { return requested == device ? *this : *cuda; }
  const TrialSpec& trial(const std::string& name) const;
  const CheckSpec& check(const std::string& name) const;
  /// Returns null if there is no figure called `name`.
  const Quantity* figure(const std::string& name) const;
  /// Returns the knobs that a user can adjust: those that at least one observe run does not set.
  Knobs get_adjustable_knobs() const;
  /// Returns `knobs` with `overrides` applied. Throws Error for an unknown knob or an invalid
  /// value.
  Knobs resolve_knobs(const Knobs& overrides) const;
};

/// Reads `directory`/lab.toml. An error names the file, the line and the key.
LabSpec read_lab_spec(const std::filesystem::path& directory);

}  // namespace clinic
