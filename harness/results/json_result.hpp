// Converts results to and from the JSON format in docs/commands.md.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "harness/contract/program_options.hpp"
#include "harness/results/doctor_result.hpp"
#include "harness/results/machine.hpp"
#include "harness/results/result.hpp"

namespace clinic {

std::string to_json(const Machine& machine, const RunOptions& run_options,
                    const std::vector<LabResult>& results);

std::string to_json(const Machine& machine, const RunOptions& run_options,
                    const std::vector<LabObservations>& observed);

std::string to_json(const DoctorResult& doctor_result);

/// Returns the keys common to every result file: the schema, machine, versions and run options.
nlohmann::json serialize_metadata(const Machine& machine, const RunOptions& run_options);

/// Returns one element of "labs".
nlohmann::json serialize_result(const LabResult& result);
/// The inverse of serialize_result(). `lab` supplies only the fields that `serialized` lacks, such
/// as the title, and may be of a later revision.
LabResult read_result(const nlohmann::json& serialized, const LabSpec& lab);

/// Returns the figures and series of `variant` in an element of "labs" from `run` or `demo`.
Observation read_observation(const nlohmann::json& serialized, Variant variant, Device device);

nlohmann::json serialize_optional(const std::optional<double>& value);

/// Returns indented JSON text, with invalid UTF-8 replaced.
std::string dump_json(const nlohmann::json& document);

}  // namespace clinic
