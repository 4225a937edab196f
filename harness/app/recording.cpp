#include "harness/app/recording.hpp"

#include "harness/judge/machine.hpp"
#include "harness/results/json_result.hpp"
#include "platform/error.hpp"
#include "platform/unicode.hpp"

namespace clinic {
namespace {

using nlohmann::json;

constexpr size_t kMaxFileMebibytes = 16;

std::optional<Recording> read_recording(const json& document, const LabSpec& lab, Device device) {
  if (document.at("device") != to_string(device)) return std::nullopt;
  for (const json& recorded : document.at("labs")) {
    // The notes of `run` say why a machine hides the symptom.
    if (recorded.at("id") != lab.id || recorded.at("revision") != lab.revision ||
        !recorded.at("notes").empty())
      continue;
    const std::string model = document.at("machine").at(device == Device::kCpu ? "cpu" : "gpu");
    const std::string libtorch = document.at("versions").at("libtorch");
    return Recording{fmt::format("{}, libtorch {}", model, libtorch),
                     {lab.on(device), {read_observation(recorded, Variant::kStarter, device)}}};
  }
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> list_recordings(const LabSpec& lab) {
  const fs::path directory = lab.directory / "recordings";
  if (!fs::is_directory(directory)) return {};
  std::vector<fs::path> files = list_directory(directory);
  std::erase_if(files,
                [](const fs::path& file) { return to_lower_case(file.extension()) != ".json"; });
  return files;
}

std::optional<Recording> find_recording(const LabSpec& lab, Device device) {
  const Device symptom_device = lab.symptom_needs_gpu ? Device::kCuda : device;
  if (device == symptom_device && find_exemptions(lab.on(device)).empty()) return std::nullopt;
  for (const fs::path& file : list_recordings(lab)) {
    try {
      const json document = json::parse(decode_text(read_file(file, kMaxFileMebibytes)));
      if (auto recording = read_recording(document, lab, symptom_device)) return recording;
    } catch (const std::exception& error) {
      throw Error("{} is not a result file of ./clinic run --starter: {}", format_path(file),
                  error.what());
    }
  }
  return std::nullopt;
}

}  // namespace clinic
