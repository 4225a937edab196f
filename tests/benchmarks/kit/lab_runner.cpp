#include "lab_runner.hpp"

#include "datasets/idx.hpp"
#include "platform/error.hpp"

namespace clinic::benchmarks {
namespace {

fs::path recreate_directory(const fs::path& directory) {
  remove_directory(directory);
  fs::create_directory(directory);
  return directory;
}

RunRecord wait_for_record(Monitor monitor, const std::string& lab) {
  while (monitor.poll(kPollInterval)) {
  }
  monitor.require_complete_run();
  if (!monitor.record().failure.empty())
    throw Error("{}: {}. {}", lab, monitor.record().failure,
                extract_failure_cause(monitor.output()));
  return monitor.record();
}

}  // namespace

LabRunner::LabRunner(const SessionOptions& session_options, const LabSpec& lab)
    : session_options_(session_options),
      session_(session_options, {lab}, Variant::kSolution, SessionMode::kCalibrate),
      fixture_(session_.labs().front().fixtures.back()),
      launcher_(fixture_.lab(), program(Variant::kStarter),
                choose_sandbox(TrustLevel::kSelf).sandbox_mode) {
  write_image_set(fixture_.images(), options({}).staged_data);
  clear_cache();
}

fs::path LabRunner::program(Variant variant) const {
  return get_program_path(get_checkout(), lab(), variant, lab().device);
}

fs::path LabRunner::build_patched(const fs::path& diff) {
  const fs::path source = copy_solution(temporary_directory_.path(), lab());
  time_command({{"patch", "--fuzz=0", source, diff}});
  return session_.build_exercise(lab(), source).subject;
}

Knobs LabRunner::knobs(const Knobs& changes) const {
  Knobs all = changes;
  if (lab().device == Device::kCuda) return all;
  for (const Knobs& more : {get_recipe(lab()).compared_knobs, get_recipe(lab()).default_knobs})
    all.insert(more.begin(), more.end());
  return all;
}

ProgramOptions LabRunner::options(const Knobs& knobs) const {
  ProgramOptions options{.run_options = session_options_.run_options,
                         .cache = temporary_directory_.path() / "cache",
                         .lab = lab().directory,
                         .staged_data = temporary_directory_.path() / "data",
                         .mirror_url = fixture_.mirror_url()};
  options.run_options.knobs = knobs;
  return options;
}

void LabRunner::clear_cache() const { recreate_directory(options({}).cache); }

RunRecord LabRunner::run(const fs::path& program, const RunSpec& spec) {
  ProgramOptions program_options = options(spec.knobs);
  program_options.probes = spec.probes;
  program_options.evidence = recreate_directory(temporary_directory_.path() / "evidence");
  fixture_.prepare({});
  const auto broker = fixture_.create_connection_broker();
  RunRecord record =
      wait_for_record(launcher_.start_run(program, program_options, broker.get()), lab().id);
  record.evidence_directory = program_options.evidence;
  return record;
}

RunRecord LabRunner::run_bare(const fs::path& program, const Knobs& knobs) {
  Command command{.arguments = to_arguments(options(knobs)),
                  .environment = {{kJudgedVariable, "1"}}};
  command.arguments.insert(command.arguments.begin(), program);
  return run_other(command);
}

RunRecord LabRunner::run_other(const Command& command) {
  // Room for torch.compile, whose compiler is another process.
  constexpr Seconds kTimeout{600};
  constexpr Mebibytes kMemoryLimit = 16'384;
  fixture_.prepare({});
  return wait_for_record({command, {kTimeout, kMemoryLimit, kMemoryLimit, kMemoryLimit, kTimeout}},
                         lab().id);
}

}  // namespace clinic::benchmarks
