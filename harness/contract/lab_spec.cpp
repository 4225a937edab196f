#include "harness/contract/lab_spec.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "harness/contract/toml_table.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr double kDefaultTimeLimitSeconds = 60;
// The process starts at about 130 MiB, so no passing exercise exceeds 600 MiB of resident memory.
constexpr Mebibytes kDefaultMemoryLimit = 450;
// The CUDA context and cuDNN's kernels need additional host memory.
constexpr Mebibytes kDefaultCudaMemoryLimit = 6144;
// Nothing is judged at the original scale, so these limits only stop a runaway process.
constexpr Seconds kOriginalTimeLimit{3600};
constexpr Mebibytes kOriginalExtraMemory = 3072;

bool has_trial(const LabSpec& lab, const std::string& name) {
  return std::ranges::find(lab.trials, name, &TrialSpec::name) != lab.trials.end();
}

int read_positive_integer(TomlTable& table, const std::string& key) {
  const int value = table.get_integer(key);
  if (value == 0) table.reject(key, "must be 1 or more");
  return value;
}

/// Returns a knob's minimum. 0 is valid only if it is the default, with a meaning such as "the
/// exercise decides".
int64_t get_min_knob_value(int64_t default_value) { return std::min<int64_t>(1, default_value); }

RunSpec read_run(TomlTable& table, const LabSpec& lab) {
  RunSpec run{
      .name = table.get_string("name"),
      .is_baseline = table.get_bool("baseline"),
      .probes = table.get_strings("probes"),
      .plotted = table.get_bool("plot"),
      .resumes = table.get_string("resumes", ""),
      .keeps_cache = table.get_bool("keeps_cache"),
      .fault = table.get_choice<Fault>("fault",
                                       {{"cut", Fault::kCut},
                                        {"kill", Fault::kKill},
                                        {"twin", Fault::kTwin},
                                        {"damage_largest", Fault::kDamageLargest},
                                        {"damage_others", Fault::kDamageOthers},
                                        {"damage_all", Fault::kDamageAll}},
                                       Fault::kNone),
      .may_fail = table.get_bool("may_fail"),
      .edition = table.get_integer("edition", 1),
  };
  if (table.has("transfer_s")) run.transfer_time = Seconds(table.get_number("transfer_s"));
  for (const std::string& probe : run.probes) {
    if (std::ranges::count(kProbeNames, probe) == 0) {
      table.reject("probes", fmt::format("must be among {}", fmt::join(kProbeNames, ", ")));
    }
  }
  table.for_each_table("knobs", [&](TomlTable& knobs) {
    for (const std::string& key : knobs.keys()) {
      if (!lab.knobs.contains(key)) knobs.reject(key, "is not in [knobs]");
      run.knobs[key] = knobs.get_integer(key);
      if (run.knobs[key] < get_min_knob_value(lab.knobs.at(key)))
        knobs.reject(key, "must be 1 or more");
    }
  });
  return run;
}

TrialSpec read_trial(TomlTable& table, const LabSpec& lab) {
  TrialSpec trial{.name = table.get_string("name"), .alternates = table.get_bool("alternates")};
  table.for_each_table("runs", [&](TomlTable& run) { trial.runs.push_back(read_run(run, lab)); });
  if (trial.runs.empty()) table.reject("runs", "is missing");
  return trial;
}

/// Without a label, the table inherits the label and unit of the check with the same name.
Quantity read_quantity(TomlTable& table, const LabSpec& lab) {
  const std::string name = table.get_string("name");
  for (const CheckSpec& check : lab.checks) {
    if (check.quantity.name == name && !table.has("label")) return check.quantity;
  }
  return {name, table.get_string("label"), table.get_string("unit", "")};
}

std::vector<std::string> read_figure_names(TomlTable& table, const LabSpec& lab) {
  const std::vector<std::string> names = table.get_strings("figures");
  if (names.empty()) table.reject("figures", "is missing");
  for (const std::string& name : names) {
    if (lab.figure(name) == nullptr)
      table.reject("figures", fmt::format("has '{}', which is not a [[figure]]", name));
  }
  return names;
}

PlotSpec read_plot(TomlTable& table, const LabSpec& lab) {
  const PlotSpec plot{read_quantity(table, lab), table.get_string("axis", PlotSpec{}.axis),
                      table.get_string("limit", "")};
  const auto is_limit = [&](const CheckSpec& check) { return check.quantity.name == plot.limit; };
  if (!plot.limit.empty() && lab.figure(plot.limit) == nullptr &&
      std::ranges::none_of(lab.checks, is_limit)) {
    table.reject("limit", "does not name a [[figure]] or a [[check]]");
  }
  return plot;
}

SweepSpec read_sweep(TomlTable& table, const LabSpec& lab) {
  const SweepSpec sweep{table.get_string("knob"), table.get_integers("values"),
                        read_figure_names(table, lab)};
  if (!lab.knobs.contains(sweep.knob)) table.reject("knob", "is not in [knobs]");
  if (sweep.values.empty() || std::ranges::min(sweep.values) < 1) {
    table.reject("values", "must be numbers of 1 or more");
  }
  return sweep;
}

CheckSpec read_check(TomlTable& table, const LabSpec& lab) {
  if (table.has("max") == table.has("min")) table.reject("max", "or 'min' is needed, and not both");
  const char* bound = table.has("max") ? "max" : "min";
  CheckSpec check{
      .quantity = read_quantity(table, lab),
      .kind = table.get_choice<CheckKind>("kind",
                                          {{to_string(CheckKind::kGate), CheckKind::kGate},
                                           {to_string(CheckKind::kCause), CheckKind::kCause},
                                           {to_string(CheckKind::kEffect), CheckKind::kEffect}}),
      .device = lab.device,
      .trial = table.get_string("trial"),
      .bound = {table.has("max"), table.get_number(bound)},
      .floor = table.get_number("floor", 0),
      .noisy = table.get_bool("noisy"),
      .timed = table.get_bool("timed"),
      .advice = table.get_string("advice"),
  };
  check.noisy |= check.timed;
  if (!has_trial(lab, check.trial)) table.reject("trial", "does not name a [[trial]]");
  if (check.noisy && check.bound.value == 0) table.reject(bound, "of a noisy check cannot be 0");
  for (const CheckSpec& earlier : lab.checks) {
    if (earlier.quantity.name == check.quantity.name) table.reject("name", "is used twice");
  }
  // Gates have no points, and CPU gates always apply, so these keys are rejected as unknown there.
  if (check.kind != CheckKind::kGate || lab.device != Device::kCpu) {
    check.provisional = table.get_bool("provisional");
  }
  if (check.kind != CheckKind::kGate) {
    if (lab.graded) check.points = read_positive_integer(table, "points");
    table.for_each_table("needs", [&](TomlTable& needs) {
      check.precondition = {needs.get_string("probe"), needs.get_number("min"),
                            needs.get_string("otherwise")};
    });
  }
  return check;
}

/// Reads the keys that [cuda] and [original] may override. The current values in `lab` are the
/// defaults.
void read_overridable_keys(TomlTable& root, LabSpec& lab) {
  root.for_each_table("data", [&](TomlTable& data) {
    lab.samples = read_positive_integer(data, "samples");
    lab.side = read_positive_integer(data, "side");
  });
  root.for_each_table("mirror", [&](TomlTable& mirror) {
    lab.mirror = mirror.get_choice<MirrorContent>(
        "serves", {{"frames", MirrorContent::kFrames}, {"archive", MirrorContent::kArchive}});
    lab.latency = Milliseconds(mirror.get_number("latency_ms", 0));
    lab.transfer_time = Seconds(mirror.get_number("transfer_s", 0));
  });
  lab.time_limit = Seconds(root.get_number("time_limit_s", lab.time_limit.count()));
  lab.memory_limit = root.get_number("memory_limit_mib", lab.memory_limit);
  root.for_each_table("knobs", [&](TomlTable& knobs) {
    for (const std::string& key : knobs.keys()) {
      if (!lab.trials.empty() && !lab.knobs.contains(key)) {
        knobs.reject(key, "is not in [knobs]");
      }
      lab.knobs[key] = knobs.get_integer(key);
    }
  });
}

void read_measurements(TomlTable& root, LabSpec& lab) {
  std::set<std::string> names;
  root.for_each_table("trial", [&](TomlTable& table) {
    TrialSpec trial = read_trial(table, lab);
    if (!names.insert(trial.name).second)
      table.reject("name", "duplicates the name of an earlier trial");
    std::erase_if(lab.trials, [&](const TrialSpec& old) { return old.name == trial.name; });
    lab.trials.push_back(std::move(trial));
  });
  root.for_each_table("check",
                      [&](TomlTable& table) { lab.checks.push_back(read_check(table, lab)); });
  root.for_each_table("figure",
                      [&](TomlTable& table) { lab.figures.push_back(read_quantity(table, lab)); });
  root.for_each_table("plot",
                      [&](TomlTable& table) { lab.plots.push_back(read_plot(table, lab)); });
  root.for_each_table("bars", [&](TomlTable& table) {
    lab.bars.push_back({table.get_string("label"), read_figure_names(table, lab)});
  });
  root.for_each_table("sweep", [&](TomlTable& table) { lab.sweep = read_sweep(table, lab); });
}

void read_original(TomlTable& root, LabSpec& lab) {
  root.for_each_table("original", [&](TomlTable& table) {
    LabSpec original_scale = lab;
    original_scale.scale_note = table.get_string("note");
    original_scale.needs_large_write_limit = true;
    original_scale.time_limit = kOriginalTimeLimit;
    original_scale.memory_limit += kOriginalExtraMemory;
    read_overridable_keys(table, original_scale);
    lab.original = std::make_shared<LabSpec>(std::move(original_scale));
  });
}

/// Adds an observe run with the "gpu_activity" probe and the knobs of the first non-baseline run.
/// [cuda] may still replace the whole trial.
void add_gpu_activity_run(LabSpec& lab) {
  std::vector<RunSpec>& runs = std::ranges::find(lab.trials, kObserveTrial, &TrialSpec::name)->runs;
  const auto exercise_run = std::ranges::find(runs, false, &RunSpec::is_baseline);
  if (exercise_run != runs.end())
    runs.push_back({.name = "activity", .knobs = exercise_run->knobs, .probes = {"gpu_activity"}});
}

void inherit_cpu_checks(TomlTable& cuda, const std::vector<CheckSpec>& cpu_checks, LabSpec& lab) {
  for (const std::string& name : cuda.get_strings("provisional_checks")) {
    const auto found = std::ranges::find(cpu_checks, name, &CheckSpec::get_qualified_name);
    if (found == cpu_checks.end())
      cuda.reject("provisional_checks", fmt::format("has '{}', which is not a [[check]]", name));
    CheckSpec& check = lab.checks.emplace_back(*found);
    check.device = Device::kCuda;
    check.provisional = true;
  }
}

/// Returns the CUDA specification: a copy of `lab` without its checks, with [cuda] applied.
LabSpec read_cuda(TomlTable& root, LabSpec lab) {
  lab.device = Device::kCuda;
  lab.memory_limit = kDefaultCudaMemoryLimit;
  lab.needs_large_write_limit = true;
  const std::vector<CheckSpec> cpu_checks = std::exchange(lab.checks, {});
  add_gpu_activity_run(lab);
  root.for_each_table("cuda", [&](TomlTable& cuda) {
    read_overridable_keys(cuda, lab);
    inherit_cpu_checks(cuda, cpu_checks, lab);
    read_measurements(cuda, lab);
  });
  const auto traces_gpu = [](const RunSpec& run) {
    return std::ranges::count(run.probes, "gpu_activity") > 0;
  };
  if (std::ranges::any_of(lab.trial(kObserveTrial).runs, traces_gpu)) {
    lab.figures.push_back({kGpuBusy, "Time for which the GPU is busy", "%"});
    lab.figures.push_back({kGpuLaunches, "Kernel and graph launches in a step"});
    lab.figures.push_back({kGpuWaits, "Waits for the GPU in a step"});
  }
  read_original(root, lab);
  return lab;
}

void read_lab(TomlTable& root, LabSpec& lab) {
  lab.revision = read_positive_integer(root, "revision");
  lab.title = root.get_string("title");
  lab.symptom = root.get_string("symptom");
  lab.graded = !root.has("graded") || root.get_bool("graded");
  lab.minutes = root.get_integer("minutes", 0);
  lab.symptom_needs_gpu = root.get_bool("symptom_needs_gpu");
  lab.default_allocator = root.get_bool("default_allocator");
  lab.returns_memory = root.get_bool("returns_memory");
  if (lab.returns_memory && lab.default_allocator)
    root.reject("returns_memory", "cannot be combined with 'default_allocator'");
  lab.one_core = root.get_bool("one_core");
  lab.measures_threads = root.get_bool("measures_threads");
  lab.leaderboard = root.get_string("leaderboard", "");
  lab.allowed_variables = root.get_strings("allowed_variables");
  lab.phases = root.get_strings("phases");
  root.for_each_table("unsupported", [&](TomlTable& table) {
    const std::string reason = table.get_string("reason");
    for (const std::string& method : table.get_strings("methods"))
      lab.unsupported_methods[method] = reason;
  });
  if (!root.has("data")) root.reject("data", "is missing");
  read_overridable_keys(root, lab);
  // The contract trial is first because it is the fastest. A trial that no check references is
  // never run.
  lab.trials = {{.name = kContractTrial, .runs = {{.name = kContractTrial, .is_contract = true}}}};
  read_measurements(root, lab);

  if (!has_trial(lab, kObserveTrial)) root.reject("trial", "must include one named 'observe'");
  if (!lab.leaderboard.empty() &&
      std::ranges::count(lab.checks, lab.leaderboard, &CheckSpec::get_qualified_name) == 0)
    root.reject("leaderboard", "does not name a [[check]]");
  const auto is_gate = [](const CheckSpec& check) { return check.kind == CheckKind::kGate; };
  const auto always_scores = [](const CheckSpec& check) {
    return check.points > 0 && check.is_unconditional();
  };
  if (lab.graded && (std::ranges::none_of(lab.checks, is_gate) ||
                     std::ranges::none_of(lab.checks, always_scores))) {
    root.reject("check", "must include a gate, and a target that applies on every machine");
  }
  lab.cuda = std::make_shared<LabSpec>(read_cuda(root, lab));
  read_original(root, lab);
}

}  // namespace

const char* to_string(CheckKind kind) {
  if (kind == CheckKind::kGate) return "gate";
  return kind == CheckKind::kCause ? "cause" : "effect";
}

const TrialSpec& LabSpec::trial(const std::string& name) const {
  const auto found = std::ranges::find(trials, name, &TrialSpec::name);
  if (found == trials.end()) throw Error("{} has no trial '{}'", id, name);
  return *found;
}

const CheckSpec& LabSpec::check(const std::string& name) const {
  for (const CheckSpec& each : checks) {
    if (each.quantity.name == name) return each;
  }
  throw Error("{} has no check '{}'", id, name);
}

const Quantity* LabSpec::figure(const std::string& name) const {
  const auto found = std::ranges::find(figures, name, &Quantity::name);
  return found == figures.end() ? nullptr : &*found;
}

Knobs LabSpec::get_adjustable_knobs() const {
  Knobs adjustable = knobs;
  std::erase_if(adjustable, [&](const auto& knob) {
    return std::ranges::all_of(trial(kObserveTrial).runs,
                               [&](const RunSpec& run) { return run.knobs.contains(knob.first); });
  });
  return adjustable;
}

Knobs LabSpec::resolve_knobs(const Knobs& overrides) const {
  Knobs result = knobs;
  for (const auto& [name, value] : overrides) {
    if (!knobs.contains(name)) {
      throw Error("{} has no knob '{}'; it has {}", id, name,
                  fmt::join(std::views::keys(get_adjustable_knobs()), ", "));
    }
    if (value < get_min_knob_value(knobs.at(name))) {
      throw Error("the knob '{}' cannot be {}", name, value);
    }
    result[name] = value;
  }
  return result;
}

LabSpec read_lab_spec(const std::filesystem::path& directory) {
  LabSpec lab{.directory = directory,
              .id = directory.filename(),
              .time_limit = Seconds(kDefaultTimeLimitSeconds),
              .memory_limit = kDefaultMemoryLimit,
              .knobs = {{"threads", 1}}};
  TomlTable::read_file(directory / "lab.toml", [&](TomlTable& root) { read_lab(root, lab); });
  return lab;
}

}  // namespace clinic
