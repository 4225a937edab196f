// Tests the tracing, sweep and scale options of `run`, and the examples in docs/libtorch.md.
#include <fmt/format.h>

#include "tests/end_to_end/clinic_runner.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

class RunCommand : public ClinicTest {};

TEST_F(RunCommand, TraceHasNestedSlicesForEveryStepAndWorker) {
  ASSERT_EQ(run_clinic({"run", "2", "--solution", "--set", "workers=3", "--trace", "trace.json"})
                .exit_status,
            0);
  std::map<int, std::vector<std::pair<double, double>>> slices;
  std::multiset<std::string> names;
  const auto trace = nlohmann::json::parse(read_file(get_path("trace.json")));
  for (const auto& event : trace.at("traceEvents")) {
    names.insert(event.at("name").get<std::string>());
    if (event.at("ph") != "X") continue;
    const double start = event.at("ts");
    slices[event.at("tid")].emplace_back(start, start + event.at("dur").get<double>());
  }
  EXPECT_GE(slices.size(), 4);
  EXPECT_EQ(names.count("step_ms"), 55);
  EXPECT_EQ(names.count("aten::upsample_bilinear2d"), 440);
  EXPECT_TRUE(names.contains("step 54"));
  // Perfetto drops a slice that partially overlaps another.
  for (auto& [thread, spans] : slices) {
    std::ranges::sort(spans);
    std::vector<double> open_ends;
    for (const auto& [start, end] : spans) {
      while (!open_ends.empty() && open_ends.back() <= start) open_ends.pop_back();
      ASSERT_TRUE(open_ends.empty() || end <= open_ends.back()) << thread << " at " << start;
      open_ends.push_back(end);
    }
  }
}

TEST_F(RunCommand, SweepContinuesAfterFailingValue) {
  const Outcome outcome = run_with_json({"run", "5", "--solution", "--sweep", "steps=2,5"});
  EXPECT_THAT(outcome.get_lab().at("notes").at(0).get<std::string>(), HasSubstr("With steps=2"));
  EXPECT_GT(outcome.get_lab().at("sweep").at(1).at("figures").at("peak_mib"), 0);
}

TEST_F(RunCommand, AppliesOriginalScaleAndKnobOverrides) {
  const auto measure_tensor_mib = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"run", "5", "--solution", "--set", "steps=4"});
    return run_with_json(arguments)
        .get_lab()
        .at("series")
        .at("solution")
        .at("tensor_mib")
        .at(3)
        .get<double>();
  };
  // The original scale has twice as many clips, at 224 pixels instead of 127.
  EXPECT_GT(measure_tensor_mib({"--original"}), 4 * measure_tensor_mib({}));
}

/// Returns the second cell of each table row in `page` whose first two cells are code.
std::vector<std::string> extract_cpp_cells(const std::string& page) {
  std::vector<std::string> cells;
  for (const std::string& line : split_lines(page)) {
    const size_t start = line.find(" | `");
    if (!line.starts_with("| `") || start == std::string::npos) continue;
    cells.push_back(line.substr(start + 4, line.find('`', start + 4) - start - 4));
  }
  return cells;
}

class LibtorchDocs : public ClinicTest {};

TEST_F(LibtorchDocs, AllCppExamplesCompile) {
  const std::string page = read_file(get_source_directory() / "docs/libtorch.md");
  const size_t example_offset = page.find("```cpp") + 6;
  std::string code =
      read_file(get_source_directory() / "solutions/00-warm-up/solution.cpp") +
      page.substr(example_offset, page.find("```", example_offset) - example_offset) + R"(
      struct Model : torch::nn::Module { torch::Tensor forward(const torch::Tensor& x) { return x; } };
      void all(torch::Tensor x, torch::Tensor y, torch::Tensor indices, torch::Device device,
               std::vector<torch::Tensor> tensors, int64_t a, int64_t b, int64_t i, double v,
               Model& model, torch::nn::Sequential layer, torch::optim::Optimizer& optimizer) {)";
  const std::vector<std::string> cells = extract_cpp_cells(page);
  EXPECT_GT(cells.size(), 35);
  for (const std::string& cell : cells) code += fmt::format("\n{{ {}; }}", cell);
  write_file(get_exercise_path("00-warm-up"), code + "}");
  EXPECT_EQ(run_with_json({"check", "0"}).exit_status, 0);
}

}  // namespace
}  // namespace clinic
