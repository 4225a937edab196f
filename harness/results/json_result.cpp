#include "harness/results/json_result.hpp"

#include <algorithm>
#include <cmath>

#include "platform/error.hpp"

namespace clinic {
namespace {

using nlohmann::json;

constexpr int kSchema = 1;

json serialize(const std::vector<Trace>& traces, Device device) {
  json series = json::object();
  for (const Trace& trace : traces) {
    if (trace.device == device) series[to_string(trace.variant)] = trace.series;
  }
  return series;
}

json serialize(const CheckResult& check) {
  const CheckSpec& spec = check.spec;
  return {{"name", spec.get_qualified_name()},
          {"device", to_string(spec.device)},
          {"label", spec.quantity.label},
          {"unit", spec.quantity.unit},
          {"kind", to_string(spec.kind)},
          {"status", to_string(check.status)},
          {"measured", serialize_optional(check.measured)},
          {"samples", check.samples},
          {"target", spec.bound.value},
          {"bound", spec.bound.is_upper ? "max" : "min"},
          {"noisy", spec.noisy},
          {"points", spec.points},
          {"reason", check.reason}};
}

json serialize(const AppliedCalibration& calibration) {
  return {{"device", to_string(calibration.device)},
          {"source", calibration.source},
          {"model", calibration.model},
          {"libtorch", calibration.libtorch},
          {"date", calibration.date},
          {"targets", calibration.targets}};
}

json serialize(const LabResult& result) {
  json calibrations = json::array();
  for (const AppliedCalibration& each : result.calibrations)
    calibrations.push_back(serialize(each));
  json checks = json::array();
  for (const CheckResult& check : result.checks) checks.push_back(serialize(check));
  return {{"id", result.lab.id},
          {"revision", result.lab.revision},
          {"subject", to_string(result.subject)},
          {"verdict", to_string(result.verdict)},
          {"score", result.score},
          {"max_score", result.max_score},
          {"checks", checks},
          {"calibrations", calibrations},
          {"notes", result.notes},
          {"output", result.output},
          {"lost_share", result.lost_share},
          {"build_seconds", result.build_time.count()},
          {"seconds", result.elapsed.count()},
          {"series", serialize(result.traces, Device::kCpu)},
          {"cuda_series", serialize(result.traces, Device::kCuda)}};
}

json serialize_figures(const Observation& observation) {
  json figures = json::object();
  for (const Measurement& measurement : observation.figures)
    figures[measurement.name] = serialize_optional(measurement.value);
  return figures;
}

json serialize(const LabObservations& observed) {
  json lab = {{"id", observed.lab.id},
              {"revision", observed.lab.revision},
              {"figures", json::object()},
              {"notes", observed.notes},
              {"series", serialize(observed.traces(), observed.lab.device)},
              {"sweep", json::array()}};
  for (const Observation& observation : observed.observations) {
    lab["figures"][to_string(observation.variant)] = serialize_figures(observation);
  }
  for (const auto& [value, observation] : observed.sweep.points) {
    lab["sweep"].push_back({{"knob", observed.sweep.knob},
                            {"value", value},
                            {"subject", to_string(observation.variant)},
                            {"figures", serialize_figures(observation)}});
  }
  return lab;
}

json serialize(const LabSupport& lab) {
  return {
      {"id", lab.id}, {"hidden", lab.exemptions}, {"calibrated_targets", lab.calibrated_targets}};
}

json serialize(const std::optional<SmokeTestResult>& result) {
  if (!result) return nullptr;
  json serialized = {{"passed_steps", result->passed_steps}, {"failure", nullptr}};
  if (const auto& failure = result->failure) {
    serialized["failure"] = {{"step", failure->step},
                             {"cause", failure->cause},
                             {"passes_without_sandbox", failure->passes_without_sandbox},
                             {"denials", failure->denials}};
  }
  return serialized;
}

json add_machine_fields(const Machine& machine, json root) {
  root.update({{"schema", kSchema},
               {"machine",
                {{"cpu", machine.cpu},
                 {"cores", machine.cores},
                 {"memory_limit_mib", machine.memory_limit ? json(*machine.memory_limit) : json()},
                 {"emulator", machine.emulator},
                 {"system", machine.system},
                 {"gpu", machine.gpu},
                 {"confinement", to_string(machine.sandbox_mode)}}},
               {"versions", machine.versions}});
  return root;
}

template <typename Lab>
std::string format_document(const Machine& machine, const std::vector<Lab>& labs,
                            json extra_fields) {
  json root = add_machine_fields(machine, std::move(extra_fields));
  root["labs"] = json::array();
  for (const Lab& lab : labs) root["labs"].push_back(serialize(lab));
  return dump_json(root);
}

json serialize(const RunOptions& run_options) {
  return {{"seed", run_options.seed},
          {"dataset", run_options.dataset},
          {"device", to_string(run_options.device)},
          {"original", run_options.original},
          {"knobs", run_options.knobs}};
}

/// Returns the enumerator, up to `last`, whose name is `name`.
template <typename Enum>
Enum parse_enum(const json& name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name == to_string(static_cast<Enum>(value))) return static_cast<Enum>(value);
  }
  throw Error("a result has the unknown enumeration value {}", name.dump());
}

/// JSON has null for a number that is not finite.
double read_number(const json& number) { return number.is_null() ? NAN : number.get<double>(); }

std::vector<double> read_numbers(const json& numbers) {
  std::vector<double> values(numbers.size());
  std::transform(numbers.begin(), numbers.end(), values.begin(), read_number);
  return values;
}

CheckResult read_check(const json& serialized) {
  CheckResult check{.spec = {.quantity = {"", serialized.at("label"), serialized.at("unit")},
                             .kind = parse_enum(serialized.at("kind"), CheckKind::kEffect),
                             .device = parse_enum(serialized.at("device"), Device::kCuda),
                             .bound = {serialized.at("bound") == "max", serialized.at("target")},
                             .points = serialized.at("points"),
                             .noisy = serialized.at("noisy")},
                    .status = parse_enum(serialized.at("status"), Status::kNotApplicable),
                    .samples = read_numbers(serialized.at("samples")),
                    .reason = serialized.at("reason")};
  const size_t prefix = check.spec.get_qualified_name().size();
  check.spec.quantity.name = serialized.at("name").get<std::string>().substr(prefix);
  if (!check.samples.empty() || !serialized.at("measured").is_null())
    check.measured = read_number(serialized.at("measured"));
  return check;
}

void read_traces(const json& serialized, Device device, std::vector<Trace>& traces) {
  for (const auto& [variant, series] : serialized.items()) {
    traces.push_back({parse_enum(variant, Variant::kSolution), {}, device});
    for (const auto& [name, values] : series.items())
      traces.back().series[name] = read_numbers(values);
  }
}

}  // namespace

json serialize_optional(const std::optional<double>& value) {
  return value ? json(*value) : json();
}

std::string dump_json(const json& document) {
  return document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

json serialize_result(const LabResult& result) { return serialize(result); }

LabResult read_result(const json& serialized, const LabSpec& lab) {
  LabResult result{.lab = lab,
                   .subject = parse_enum(serialized.at("subject"), Variant::kSolution),
                   .verdict = parse_enum(serialized.at("verdict"), Status::kNotApplicable),
                   .score = serialized.at("score"),
                   .max_score = serialized.at("max_score"),
                   .notes = serialized.at("notes"),
                   .output = serialized.at("output"),
                   .lost_share = serialized.at("lost_share"),
                   .build_time = Seconds(serialized.at("build_seconds").get<double>()),
                   .elapsed = Seconds(serialized.at("seconds").get<double>())};
  result.lab.revision = serialized.at("revision");
  for (const json& check : serialized.at("checks")) result.checks.push_back(read_check(check));
  for (const json& each : serialized.value("calibrations", json::array())) {
    result.calibrations.push_back({parse_device(each.at("device")), each.at("source"),
                                   each.at("model"), each.at("libtorch"), each.at("date"),
                                   each.at("targets")});
  }
  read_traces(serialized.at("series"), Device::kCpu, result.traces);
  read_traces(serialized.at("cuda_series"), Device::kCuda, result.traces);
  std::ranges::stable_sort(result.traces, {}, &Trace::variant);
  return result;
}

Observation read_observation(const json& serialized, Variant variant, Device device) {
  Observation observation{variant};
  for (const auto& [name, value] : serialized.at("figures").at(to_string(variant)).items())
    observation.figures.push_back(
        {name, value.is_null() ? std::optional<double>() : value.get<double>()});
  read_traces(serialized.at("series"), device, observation.traces);
  std::erase_if(observation.traces, [&](const Trace& trace) { return trace.variant != variant; });
  return observation;
}

json serialize_metadata(const Machine& machine, const RunOptions& run_options) {
  return add_machine_fields(machine, serialize(run_options));
}

std::string to_json(const Machine& machine, const RunOptions& run_options,
                    const std::vector<LabResult>& results) {
  return format_document(machine, results, serialize(run_options));
}

std::string to_json(const Machine& machine, const RunOptions& run_options,
                    const std::vector<LabObservations>& observed) {
  return format_document(machine, observed, serialize(run_options));
}

std::string to_json(const DoctorResult& doctor_result) {
  const NoiseMeasurement& noise = doctor_result.noise;
  return format_document(
      doctor_result.machine, doctor_result.labs,
      {{"noise",
        {{"lost_share", noise.lost_share},
         {"spread", noise.spread},
         {"disturbance", noise.disturbance}}},
       {"host_error", doctor_result.host_error ? json(*doctor_result.host_error) : json()},
       {"can_grade", !doctor_result.grading_refusal && !doctor_result.host_error},
       {"smoke_test", serialize(doctor_result.smoke_test)}});
}

}  // namespace clinic
