// The program behind `./cluster run`: runs each step, and keeps its log and its result.
#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/app/checkout.hpp"
#include "harness/app/exit_status.hpp"
#include "harness/app/result_file.hpp"
#include "harness/judge/machine.hpp"
#include "harness/report/text.hpp"
#include "harness/results/json_result.hpp"
#include "platform/error.hpp"
#include "platform/process.hpp"
#include "platform/unicode.hpp"
#include "steps.hpp"

namespace clinic::cluster {
namespace {

using nlohmann::json;

/// A step that hangs must not use up the job.
constexpr Seconds kStepTimeout{1200};

struct RunnerOptions {
  Selection selection;
  fs::path result_file = "cluster-result.json";
  double time_limit = std::numeric_limits<double>::max();
  int setup_seconds = 0;  ///< Spent by the cluster script before this program started.
  bool resume = false;
};

/// Returns why some GPU target of `lab` does not count by the newest record, or an empty string.
std::string explain_uncounted_targets(const Checkout& checkout, const LabSpec& lab) {
  const LabSpec& on_gpu = lab.on(Device::kCuda);
  const CalibrationRecords records = read_calibration_file(get_calibration_file(checkout));
  const auto record = std::ranges::find_if(records, [&](const CalibrationRecord& each) {
    return each.lab == lab.id && each.device == Device::kCuda;
  });
  std::vector<std::string> reasons;
  for (const CheckSpec& check : on_gpu.checks) {
    if (check.kind == CheckKind::kGate || record == records.end()) continue;
    if (const auto reason = explain_uncounted_target(on_gpu, check, *record))
      reasons.push_back(fmt::format("{}: {}", check.get_qualified_name(), *reason));
  }
  return fmt::to_string(fmt::join(reasons, " "));
}

class Runner {
 public:
  /// Sets the course file of `options.selection.checkout`. `options` must outlive the runner.
  explicit Runner(RunnerOptions& options)
      : options_(options),
        log_directory_(fs::absolute(options.result_file).replace_extension().string() + "-logs") {
    fs::create_directories(log_directory_);
    // An empty course has every lab, and `calibrate --save` writes beside it.
    write_file(log_directory_ / "course.toml", "");
    set_course_file(options.selection.checkout, log_directory_ / "course.toml");
    if (options.resume && fs::exists(options.result_file)) read_earlier_result();
  }

  ExitStatus run_steps() {
    bool is_complete = true;
    for (const Step& step : plan_steps(options_.selection)) {
      // The build is repeated, since a later part may run on another node.
      const bool is_build = step.name == "build";
      if (!is_build && find_run(step) != runs_.end()) continue;
      const auto started = Clock::now();
      is_complete = run_step(step);
      if (is_build)
        build_seconds_ += options_.setup_seconds + Seconds(Clock::now() - started).count();
      if (!is_complete) break;
      write_result(/*is_complete=*/false);
    }
    write_result(is_complete);
    fmt::print("Wrote {} after {:.0f} s. Unexpected results: {}. The logs are in {}.\n",
               format_path(options_.result_file), get_elapsed().count(), count_unexpected(),
               format_path(log_directory_));
    if (is_complete) return count_unexpected() == 0 ? ExitStatus::kPass : ExitStatus::kFail;
    fmt::print("The time limit ended this part. Repeat the command with --resume for the rest.\n");
    return ExitStatus::kInconclusive;
  }

 private:
  void read_earlier_result() {
    try {
      const json earlier = json::parse(read_file(options_.result_file));
      runs_ = earlier.at("runs").get<std::vector<json>>();
      earlier_seconds_ = earlier.at("seconds");
      build_seconds_ = earlier.at("build_seconds");
    } catch (const json::exception& error) {
      throw Error("--resume: {} is not a result of ./cluster run: {}",
                  format_path(options_.result_file), error.what());
    }
  }

  Seconds get_elapsed() const {
    return Seconds(options_.setup_seconds) + (Clock::now() - started_);
  }

  std::vector<json>::iterator find_run(const Step& step) {
    return std::ranges::find_if(runs_,
                                [&](const json& run) { return run.at("command") == step.name; });
  }

  ptrdiff_t count_unexpected() const {
    return std::ranges::count_if(runs_,
                                 [](const json& run) { return run.at("as_expected") != true; });
  }

  /// Returns false if the time limit interrupted the step, which is then not recorded.
  bool run_step(const Step& step) {
    const fs::path log_file = log_directory_ / (to_file_name(step.name) + ".log");
    const fs::path json_file = fs::path(log_file).replace_extension(".json");
    Command command{step.arguments, log_directory_};
    export_course_file(options_.selection.checkout, command);
    if (!step.result_option.empty())
      command.arguments.push_back(step.result_option + json_file.string());
    fs::remove(json_file);
    fmt::print("[{:.0f} s] {}\n", get_elapsed().count(), step.name);
    std::fflush(stdout);

    write_file(log_file, "");
    const auto started = Clock::now();
    const Seconds remaining = Seconds(options_.time_limit) - get_elapsed();
    const CompletedProcess completed =
        run_command(command, std::min(remaining, kStepTimeout),
                    [&](std::string_view text) { append_file(log_file, text); });
    if (!completed.exit && remaining < kStepTimeout) return false;

    const std::string error = explain_failure(step, completed);
    if (!error.empty()) fmt::print("  Unexpected: {}\n", sanitise_text(error));
    auto run = find_run(step);
    if (run == runs_.end()) run = runs_.emplace(run);
    *run = {{"command", step.name},
            {"status", completed.exit ? json(completed.exit->status) : json()},
            {"as_expected", error.empty()},
            {"error", error},
            {"seconds", Seconds(Clock::now() - started).count()},
            {"log", log_file.filename()},
            {"result", fs::exists(json_file) ? json::parse(read_file(json_file)) : json()}};
    return true;
  }

  std::string explain_failure(const Step& step, const CompletedProcess& completed) const {
    if (!completed.exit) return fmt::format("timeout after {} s", kStepTimeout.count());
    if (!completed.succeeded())
      return fmt::format("it {}; see its log", completed.exit->describe());
    return step.calibrated_lab == nullptr
               ? ""
               : explain_uncounted_targets(options_.selection.checkout, *step.calibrated_lab);
  }

  void write_result(bool is_complete) const {
    write_result_file(options_.result_file,
                      dump_json({{"schema", 1},
                                 {"complete", is_complete},
                                 {"unexpected", count_unexpected()},
                                 {"build_seconds", std::lround(build_seconds_)},
                                 {"seconds", std::lround(earlier_seconds_ + get_elapsed().count())},
                                 {"runs", runs_}}));
  }

  const RunnerOptions& options_;
  fs::path log_directory_;
  Clock::time_point started_ = Clock::now();
  std::vector<json> runs_;
  double earlier_seconds_ = 0;
  double build_seconds_ = 0;
};

ExitStatus run_program(int argc, char** argv) {
  RunnerOptions options;
  std::vector<std::string> labs;
  std::string device = to_string(Device::kCuda);
  CLI::App app("Measures every starter and solution on this node.", "./cluster run");
  app.add_option("RESULT", options.result_file, "The default is cluster-result.json");
  app.add_option("--device", device, "cuda (the default), or cpu to rehearse without a GPU");
  app.add_option("--labs", labs, "Only these, in this order")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--skip-cpu", options.selection.skip_cpu, "Only the GPU's checks");
  app.add_option("--time-limit", options.time_limit, "Stop after this many seconds, build included")
      ->check(CLI::PositiveNumber);
  app.add_flag("--resume", options.resume, "Run only the steps that RESULT does not have");
  app.add_option("--setup-seconds", options.setup_seconds)->group("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitStatus::kPass;
  }
  options.selection.device = parse_device(device);
  if (options.selection.skip_cpu && options.selection.device == Device::kCpu)
    throw Error("--skip-cpu needs --device cuda");
  require_result_file("RESULT", options.result_file);
  detect_machine(options.selection.device);  // Throws if the GPU is unusable.
  Runner runner(options);
  options.selection.labs = open_catalogue(options.selection.checkout).read_graded_labs(labs);
  return runner.run_steps();
}

}  // namespace
}  // namespace clinic::cluster

int main(int argc, char** argv) {
  return clinic::run_main([&] { return clinic::cluster::run_program(argc, argv); });
}
