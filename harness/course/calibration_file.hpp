// calibration.json: the samples of each lab's starter and solution on a device model.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "harness/contract/lab_spec.hpp"
#include "platform/files.hpp"

namespace clinic {

constexpr const char* kCalibrationFileName = "calibration.json";

/// One sample per round. A sample is NaN if its round did not measure the check.
struct CheckSamples {
  std::vector<double> starter;
  std::vector<double> solution;
};

/// The calibration of one lab on one device model.
struct CalibrationRecord {
  std::string lab;
  int revision = 0;
  Device device = Device::kCpu;
  std::string model;
  std::string libtorch;
  std::string date;
  std::string dataset;
  std::vector<uint64_t> seeds;                 ///< One per round.
  std::map<std::string, CheckSamples> checks;  ///< Keyed by CheckSpec::get_qualified_name().
  bool is_from_kit = false;                    ///< Measured by the kit's authors.
};

using CalibrationRecords = std::vector<CalibrationRecord>;

void to_json(nlohmann::json& document, const CalibrationRecord& record);
void from_json(const nlohmann::json& document, CalibrationRecord& record);

/// Returns the records in `file`, or none if it does not exist. Throws Error if the file is corrupt
/// or its format version is unsupported.
CalibrationRecords read_calibration_file(const fs::path& file);

std::string format_calibration_file(const CalibrationRecords& records);

/// Inserts `record` at the front of `file`, replacing any record for the same lab, device model and
/// libtorch version. A file lock serialises concurrent callers.
void save_calibration(const fs::path& file, const CalibrationRecord& record);

}  // namespace clinic
