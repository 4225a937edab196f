#include "harness/authoring/calibrate_runner.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "harness/app/lab_check.hpp"
#include "harness/app/observation.hpp"
#include "harness/results/decide.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

bool has_provisional_target(const LabSpec& lab) {
  return std::ranges::any_of(lab.checks, [](const CheckSpec& check) {
    return check.provisional && check.kind != CheckKind::kGate;
  });
}

}  // namespace

Calibrator::Calibrator(const CalibrationOptions& options, TrustLevel trust_level)
    : options_(options.session) {
  options_.trust_level = trust_level;
  require_result_file("--json", options_.json_file);
  fmt::print("{}", render_run_context(machine_, options_.run_options, palette_));
  for (int round = 0; round < options.round_count; ++round)
    seeds_.push_back(options_.run_options.seed + round);
}

Calibration Calibrator::measure_lab(const LabSpec& lab, bool uses_course_scoring) {
  Calibration calibration{.lab = lab, .records = make_empty_records(lab)};
  SessionOptions round_options = options_;
  for (const uint64_t seed : seeds_) {
    round_options.run_options.seed = seed;
    LabSession session(round_options, {lab}, Variant::kSolution, SessionMode::kCalibrate);
    PreparedLab& prepared_lab = session.labs().front();
    for (const Variant variant : {Variant::kStarter, Variant::kSolution}) {
      add_result(calibration, uses_course_scoring ? check_variant(session, prepared_lab, variant)
                                                  : session.judge_variant(prepared_lab, variant));
    }
  }
  fmt::print("{}", render_calibration(calibration, palette_));
  std::fflush(stdout);
  return calibration;
}

Observation Calibrator::observe_starter(const LabSpec& lab) const {
  LabSession session(options_, {lab}, Variant::kStarter, SessionMode::kCalibrate);
  const Programs starter = session.prepare_programs(lab, Variant::kStarter);
  return observe_subjects(session, session.labs().front(), {starter}).observations.front();
}

void Calibrator::record_verdict(const LabSpec& lab, Status verdict) {
  labs_by_verdict_[verdict].push_back(lab.id);
}

ExitStatus Calibrator::print_summary(const char* pass_message, const char* fail_message) const {
  write_results();
  const std::map<Status, const char*> messages = {
      {Status::kPass, pass_message},
      {Status::kFail, fail_message},
      {Status::kInconclusive,
       "unsettled. Try again when ./clinic doctor finds the machine quiet."}};
  for (const auto& [verdict, labs] : labs_by_verdict_)
    fmt::print("\n{}",
               wrap_text(fmt::format("{}: {}", fmt::join(labs, ", "), messages.at(verdict)), 0));
  if (labs_by_verdict_.contains(Status::kFail)) return ExitStatus::kFail;
  return labs_by_verdict_.contains(Status::kInconclusive) ? ExitStatus::kInconclusive
                                                          : ExitStatus::kPass;
}

CalibrationRecords Calibrator::make_empty_records(const LabSpec& lab) const {
  const auto today = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  CalibrationRecords records;
  for (const Device device : std::set{Device::kCpu, options_.run_options.device}) {
    if (!has_provisional_target(lab.on(device)) || (device == Device::kCpu && options_.skip_cpu))
      continue;
    // A path would tell students about the instructor's machine.
    const std::string dataset =
        (fs::path(options_.run_options.dataset) / "").parent_path().filename();
    records.push_back({lab.id, lab.revision, device, get_device_model(machine_, device),
                       machine_.versions.at("libtorch"), fmt::format("{:%F}", today), dataset,
                       seeds_});
  }
  return records;
}

void Calibrator::add_result(Calibration& calibration, LabResult result) {
  results_.push_back(result);
  if (const CheckResult* error = find_gpu_error(result)) {
    write_results();
    throw Error("{}", error->reason);
  }
  for (CalibrationRecord& record : calibration.records) add_samples(record, result);
  std::erase_if(result.checks, [&](const CheckResult& check) {
    return options_.skip_cpu && check.spec.device == Device::kCpu;
  });
  calibration.add_result(result);
}

void Calibrator::write_results() const {
  write_result_file(options_.json_file, to_json(machine_, options_.run_options, results_));
}

}  // namespace clinic
