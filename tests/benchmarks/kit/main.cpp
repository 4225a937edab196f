// The program behind ./clinic bench: its command line, its table and its file.
#include <CLI/CLI.hpp>

#include <algorithm>

#include "benchmark.hpp"
#include "harness/app/exit_status.hpp"
#include "harness/app/result_file.hpp"
#include "harness/report/terminal.hpp"
#include "harness/results/json_result.hpp"
#include "platform/error.hpp"
#include "recipes.hpp"

namespace clinic::benchmarks {
namespace {

using Part = void (*)(Benchmark&);

std::vector<std::pair<std::string, Part>> list_parts() {
  return {{"python", compare_python},
          {"floors", compare_floors},
          {"overhead", compare_overhead},
          {"loop", compare_loop},
          {"grading", compare_grading}};
}

/// Only lab 04 has a peer on a GPU.
void select_gpu_comparison(std::vector<std::string>& lab_names, std::vector<std::string>& parts) {
  if (std::getenv("CLINIC_WHEEL") == nullptr) {
    throw Error(
        "--device cuda: the peer is the PyTorch that the kit is linked with, so set "
        "CLINIC_TORCH=wheel (docs/gpu.md)");
  }
  if (!parts.empty() || !lab_names.empty())
    throw Error("--device cuda compares lab 04 with Python, and takes no part or lab");
  parts = {"python"};
  lab_names = {"04-small-batches"};
}

ExitStatus run_program(int argc, char** argv) {
  Benchmark benchmark;
  SessionOptions& session_options = benchmark.session_options;
  std::vector<std::string> lab_names;
  std::vector<std::string> parts;
  std::string device = to_string(Device::kCpu);
  CLI::App app("Measures the kit beside its alternatives. All parts take over half an hour.",
               "./clinic bench");
  app.add_option("PART", parts, "The default is all")->check(CLI::IsMember(list_parts()));
  app.add_option("--labs", lab_names, "Only these; grading takes the first six")->delimiter(',');
  app.add_option("--students", benchmark.students, "In the class (default: 30)")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--seed", session_options.run_options.seed,
                 "Decides data and weights (default: 1)");
  app.add_option("--dataset", session_options.run_options.dataset, "As for ./clinic check");
  app.add_option("--device", device, "cpu, or cuda for lab 04 on a GPU")->envname("CLINIC_DEVICE");
  app.add_option("--json", session_options.json_file, "Also write the rows to this file");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitStatus::kPass;
  }
  session_options.run_options.device = parse_device(device);
  if (session_options.run_options.device == Device::kCuda) select_gpu_comparison(lab_names, parts);
  require_result_file("--json", session_options.json_file);
  benchmark.labs = open_catalogue(get_checkout()).read_graded_labs(lab_names);
  for (const LabSpec& lab : benchmark.labs) get_recipe(lab);

  Machine machine = detect_machine(session_options.run_options.device);
  machine.sandbox_mode = choose_sandbox(TrustLevel::kSelf).sandbox_mode;
  nlohmann::json document = serialize_metadata(machine, session_options.run_options);
  fmt::print("{}\n{}",
             render_run_context(machine, session_options.run_options, get_palette(stdout)),
             format_table_heading());
  // Written after each row, so that an interruption loses none, and not before the first.
  benchmark.report = [&](const Row& row) {
    benchmark.progress.clear();
    fmt::print("{}", format_table_row(row));
    std::fflush(stdout);
    document["rows"].push_back(describe(row));
    write_result_file(session_options.json_file, dump_json(document));
  };
  for (const auto& [name, part] : list_parts()) {
    if (parts.empty() || std::ranges::count(parts, name) > 0) part(benchmark);
  }
  return ExitStatus::kPass;
}

}  // namespace
}  // namespace clinic::benchmarks

int main(int argc, char** argv) {
  return clinic::run_main([&] { return clinic::benchmarks::run_program(argc, argv); });
}
