#include "harness/contract/lab_spec.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/contract/program_options.hpp"
#include "platform/files.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

constexpr const char* kValid = R"(revision = 2
title = "T"
symptom = "S"
[data]
samples = 8
side = 32
[knobs]
steps = 5
[[trial]]
name = "observe"
runs = [{ name = "a", knobs = { steps = 1 }, fault = "cut" }]
[[check]]
name = "same"
label = "Same"
kind = "gate"
trial = "observe"
max = 0
advice = "A"
[[check]]
name = "fast"
label = "Fast"
kind = "effect"
trial = "observe"
min = 3
noisy = true
points = 10
advice = "B"
)";

LabSpec parse_spec(const std::string& text) {
  const TemporaryDirectory directory;
  write_file(directory.path() / "lab.toml", text);
  return read_lab_spec(directory.path());
}

LabSpec parse_modified_spec(const std::string& from, const std::string& to) {
  std::string text = kValid;
  return parse_spec(text.replace(text.find(from), from.size(), to));
}

TEST(LabSpec, FiguresAndCudaChecksInheritFromTheCpuCheck) {
  const LabSpec lab = parse_spec(
      std::string(kValid) + "[[figure]]\nname = 'fast'\n[cuda]\nprovisional_checks = ['fast']\n");
  EXPECT_EQ(lab.figures.at(0).label, "Fast");
  const CheckSpec& inherited = lab.on(Device::kCuda).checks.at(0);
  EXPECT_EQ(inherited.get_qualified_name(), "cuda_fast");
  EXPECT_TRUE(inherited.provisional);
  EXPECT_ERROR(parse_spec(std::string(kValid) + "[cuda]\nprovisional_checks = ['slow']"),
               "is not a [[check]]");
  EXPECT_ERROR(parse_modified_spec("title", "leaderboard = 'slow'\ntitle"),
               "does not name a [[check]]");
}

TEST(LabSpec, ParsesAllSections) {
  const LabSpec lab = parse_spec(kValid);
  EXPECT_EQ(lab.revision, 2);
  EXPECT_EQ(lab.knobs, (Knobs{{"steps", 5}, {"threads", 1}}));
  EXPECT_EQ(lab.trial("observe").runs.at(0).fault, Fault::kCut);
  EXPECT_FALSE(lab.checks.at(1).bound.is_upper);
  EXPECT_EQ(lab.checks.at(1).bound.value, 3);
}

constexpr const char* kOnCuda = R"([cuda]
knobs = { steps = 50 }
[[cuda.trial]]
name = "observe"
runs = [{ name = "b", probes = ["gpu_activity"] }]
[[cuda.check]]
name = "same"
label = "Same"
kind = "gate"
trial = "observe"
max = 1
provisional = true
advice = "C"
)";

TEST(LabSpec, CudaSpecInheritsEverythingExceptChecks) {
  const LabSpec default_lab = parse_spec(kValid);
  EXPECT_EQ(default_lab.on(Device::kCuda).trial("observe").runs.at(0).name, "a");
  EXPECT_TRUE(default_lab.on(Device::kCuda).checks.empty());

  const LabSpec lab = parse_spec(std::string(kValid) + kOnCuda);
  const LabSpec& gpu = lab.on(Device::kCuda);
  EXPECT_EQ(lab.knobs.at("steps"), 5);
  EXPECT_EQ(gpu.knobs.at("steps"), 50);
  EXPECT_EQ(gpu.samples, 8);
  EXPECT_EQ(gpu.trial("observe").runs.at(0).name, "b");
  EXPECT_EQ(gpu.check("same").device, Device::kCuda);
  EXPECT_EQ(gpu.figures.size(), 3);
}

TEST(LabSpec, RejectsProvisionalCpuGateAndUnknownCudaKnob) {
  EXPECT_ERROR(parse_modified_spec("max = 0", "max = 0\nprovisional = true"),
               "'provisional' is not a valid key");
  EXPECT_ERROR(parse_spec(std::string(kValid) + "[cuda]\nknobs = { step = 1 }"), "not in [knobs]");
}

TEST(LabSpec, AcceptsByteOrderMarkAndCrlf) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : std::string(kValid)) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(parse_spec(text).checks.size(), 2);
}

TEST(LabSpec, ErrorsIncludeKeyAndLineNumber) {
  EXPECT_ERROR(parse_modified_spec("side = 32", "side = "), "lab.toml:6: ");
  EXPECT_ERROR(parse_modified_spec("side = 32", "side = \"32\""), ":6: 'side' must be an integer");
  EXPECT_ERROR(parse_modified_spec("side = 32", "side = true"), ":6: 'side' must be an integer");
  EXPECT_ERROR(parse_modified_spec("samples = 8", "samples = -8"), ":5: 'samples' must be");
  EXPECT_ERROR(parse_modified_spec("noisy", "nosy"), ":25: 'nosy' is not a valid key");
  EXPECT_ERROR(parse_modified_spec("title = \"T\"", ""), "'title' is missing");
  EXPECT_ERROR(parse_modified_spec("\"cut\"", "\"snip\""), "'fault' must be one of cut,");
  EXPECT_ERROR(parse_modified_spec("fault =", "probes = [\"rs\"], fault ="),
               "'probes' must be among rss");
  EXPECT_ERROR(parse_modified_spec("{ steps = 1", "{ steps = 0"), "'steps' must be 1 or more");
  EXPECT_ERROR(parse_modified_spec("{ steps", "{ step"), "'step' is not in [knobs]");
}

TEST(LabSpec, RejectsInvalidChecks) {
  EXPECT_ERROR(parse_modified_spec("min = 3", "min = 3\nmax = 4"), "not both");
  EXPECT_ERROR(parse_modified_spec("min = 3", "min = nan"), "'min' must be a number");
  EXPECT_ERROR(parse_modified_spec("min = 3", "min = 0"), "cannot be 0");
  EXPECT_ERROR(parse_modified_spec("max = 0", "max = 0\npoints = 1"),
               "'points' is not a valid key");
  EXPECT_ERROR(parse_modified_spec("\"fast\"", "\"same\""), "used twice");
  EXPECT_ERROR(parse_modified_spec("trial = \"observe\"", "trial = \"other\""),
               "does not name a [[trial]]");
  EXPECT_ERROR(parse_modified_spec("noisy = true", "provisional = true"),
               "applies on every machine");
}

TEST(LabSpec, RejectsInvalidPlotAndKnobReferences) {
  const auto parse_with_table = [](const char* table) {
    return parse_spec(std::string(kValid) + "\n" + table);
  };
  EXPECT_ERROR(parse_with_table("[[bars]]\nlabel = 'B'\nfigures = ['absent']"),
               "'absent', which is not a [[figure]]");
  EXPECT_ERROR(parse_with_table("[[plot]]\nname = 'a'\nlabel = 'A'\nlimit = 'absent'"),
               "does not name a [[figure]]");
  EXPECT_ERROR(
      parse_with_table("[[figure]]\nname = 'f'\nlabel = 'F'\n[sweep]\nknob = 'steps'\nvalues = "
                       "[0]\nfigures = ['f']"),
      "1 or more");
  EXPECT_ERROR(parse_with_table("[original]\nnote = 'N'\nknobs = { stepz = 1 }"),
               "is not in [knobs]");
}

TEST(LabSpec, OriginalScaleDoesNotAffectDefaultScale) {
  const LabSpec lab =
      parse_spec(std::string(kValid) + "\n[original]\nnote = 'N'\nknobs = { steps = 999 }");
  for (const Device device : {Device::kCpu, Device::kCuda}) {
    const LabSpec& original_scale = select_lab_spec(lab, {.device = device, .original = true});
    EXPECT_EQ(original_scale.knobs.at("steps"), 999);
    EXPECT_EQ(original_scale.device, device);
    EXPECT_NE(select_lab_spec(lab, {.device = device}).knobs.at("steps"), 999);
  }
  EXPECT_ERROR(select_lab_spec(parse_spec(kValid), {.original = true}), "gives no scale");
}

RC_GTEST_PROP(LabSpec, CorruptFileParsesOrThrowsSingleLineError, ()) {
  std::string text = kValid;
  text.erase(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size())),
             *rc::gen::inRange(1, 9));
  try {
    RC_ASSERT(parse_spec(text).checks.size() == 2U);
  } catch (const Error& error) {
    RC_ASSERT(!std::string(error.what()).contains('\n'));
  }
}

TEST(Knobs, RejectsUnknownNamesAndInvalidValues) {
  const LabSpec lab = parse_spec(kValid);
  EXPECT_EQ(lab.resolve_knobs(parse_knobs({"steps=7"})).at("steps"), 7);
  EXPECT_ERROR(lab.resolve_knobs({{"stepz", 1}}), "it has threads")
      << "The only observe run sets 'steps'";
  EXPECT_ERROR(lab.resolve_knobs({{"steps", 0}}), "cannot be 0");
  for (const char* text : {"steps", "steps=", "steps=1.5"})
    EXPECT_ERROR(parse_knobs({text}), "--set");
}

TEST(ProgramOptions, RoundTripsThroughArguments) {
  const ProgramOptions sent{
      .run_options = {7, "my data", Device::kCuda, {{"a", 1}, {"b", 2}}, true},
      .probes = {"rss", "heap"},
      .evidence = "/a b"};
  auto arguments = to_arguments(sent);
  arguments.emplace_back("--benchmark_repetitions=3");
  EXPECT_EQ(to_arguments(parse_program_options(arguments).value()), to_arguments(sent));
}

}  // namespace
}  // namespace clinic
