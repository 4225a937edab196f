// When a lab's recording is shown. The recordings here are test data.
#include "harness/app/recording.hpp"

#include "harness/report/html.hpp"
#include "harness/report/terminal.hpp"
#include "harness/results/json_result.hpp"
#include "tests/kit_labs.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::ContainsRegex;

class Recordings : public testing::Test {
 protected:
  Recordings() {
    lab_.directory = temporary_directory_.path();
    fs::create_directory(temporary_directory_.path() / "recordings");
    write_file(file_,
               to_json(machine_, {.device = Device::kCuda},
                       std::vector{LabObservations{
                           lab_.on(Device::kCuda),
                           {{Variant::kStarter,
                             {{"statistics_ms", 123}},
                             {{Variant::kStarter, {{"host_reads", {1, 2}}}, Device::kCuda}}}}}}));
  }

  TemporaryDirectory temporary_directory_;
  const fs::path file_ = temporary_directory_.path() / "recordings/gpu.json";
  LabSpec lab_ = load_kit_catalogue().read_labs({"6"}).at(0);
  const Machine machine_{.versions = {{"libtorch", "2.11.0"}, {"clinic", ""}, {"compiler", ""}},
                         .gpu = "<Model A>"};
};

TEST_F(Recordings, TerminalOutputNamesHardware) {
  EXPECT_THAT(
      render_observations({lab_}, find_recording(lab_, Device::kCpu), {}),
      ContainsRegex("Recorded on other hardware.*<Model A>, libtorch 2.11.0.*statistics +123"));
}

TEST_F(Recordings, HtmlReportNamesHardwareAndPlotsSeries) {
  const LabReport report{.observed = {lab_}, .recording = find_recording(lab_, Device::kCpu)};
  EXPECT_THAT(
      render_html_report(machine_, {},
                         {report, {.observed = {load_kit_catalogue().read_labs({"7"}).at(0)}}}),
      ContainsRegex("Recorded on other hardware.*&lt;Model A&gt;.*<polyline.*123 ms.*<h2>07-"));
}

TEST_F(Recordings, IsNotShownOnTheDeviceThatShowsTheSymptom) {
  EXPECT_FALSE(find_recording(lab_, Device::kCuda).has_value());
}

TEST_F(Recordings, IsNotShownForAnotherRevision) {
  ++lab_.revision;
  EXPECT_FALSE(find_recording(lab_, Device::kCpu).has_value());
}

TEST_F(Recordings, ErrorNamesCorruptFile) {
  write_file(file_, "{}");
  EXPECT_ERROR(find_recording(lab_, Device::kCpu), "gpu.json is not a result file");
}

}  // namespace
}  // namespace clinic
