#include "harness/course/calibration_file.hpp"

#include <cmath>
#include <tuple>

#include "harness/contract/program_options.hpp"
#include "platform/error.hpp"
#include "platform/file_lock.hpp"
#include "platform/unicode.hpp"

namespace clinic {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr size_t kMaxFileMebibytes = 8;

std::vector<double> read_samples(const json& values, size_t round_count) {
  std::vector<double> samples;
  for (const json& value : values) samples.push_back(value.is_null() ? NAN : value.get<double>());
  if (samples.size() != round_count)
    throw Error("a check has {} samples for {} seeds", samples.size(), round_count);
  return samples;
}

auto get_key(const CalibrationRecord& record) {
  return std::tie(record.lab, record.device, record.model, record.libtorch);
}

}  // namespace

void to_json(json& document, const CalibrationRecord& record) {
  document = {{"lab", record.lab},
              {"revision", record.revision},
              {"device", to_string(record.device)},
              {"model", record.model},
              {"libtorch", record.libtorch},
              {"date", record.date},
              {"dataset", record.dataset},
              {"seeds", record.seeds},
              {"checks", json::object()}};
  if (record.is_from_kit) document["from_kit"] = true;
  for (const auto& [name, samples] : record.checks)
    document["checks"][name] = {{"starter", samples.starter}, {"solution", samples.solution}};
}

void from_json(const json& document, CalibrationRecord& record) {
  record = {.lab = document.at("lab"),
            .revision = document.at("revision"),
            .device = parse_device(document.at("device")),
            .model = document.at("model"),
            .libtorch = document.at("libtorch"),
            .date = document.at("date"),
            .dataset = document.at("dataset"),
            .seeds = document.at("seeds"),
            .is_from_kit = document.value("from_kit", false)};
  for (const auto& [name, samples] : document.at("checks").items()) {
    record.checks[name] = {read_samples(samples.at("starter"), record.seeds.size()),
                           read_samples(samples.at("solution"), record.seeds.size())};
  }
}

CalibrationRecords read_calibration_file(const fs::path& file) {
  if (!fs::exists(file)) return {};
  try {
    const json document = json::parse(decode_text(read_file(file, kMaxFileMebibytes)));
    if (document.at("format") != kFormatVersion)
      throw Error("unsupported format version {}, expected {}", document.at("format").dump(),
                  kFormatVersion);
    return document.at("calibrations");
  } catch (const std::exception& error) {
    throw Error("cannot read {}: {}. Restore it, or delete it and run ./clinic calibrate --save",
                format_path(file), error.what());
  }
}

std::string format_calibration_file(const CalibrationRecords& records) {
  const json document = {{"format", kFormatVersion}, {"calibrations", records}};
  return document.dump(1, ' ', false, json::error_handler_t::replace) + '\n';
}

void save_calibration(const fs::path& file, const CalibrationRecord& record) {
  const FileLock lock(file.parent_path() / ".calibration.lock");
  CalibrationRecords records = read_calibration_file(file);
  std::erase_if(records, [&](const CalibrationRecord& existing) {
    return get_key(existing) == get_key(record);
  });
  records.insert(records.begin(), record);
  replace_file(file, format_calibration_file(records));
}

}  // namespace clinic
