// libFuzzer's entry for each reader of untrusted bytes. $CLINIC_FUZZ names one. A reader may throw
// Error, and nothing else.
#include <png.h>
#include <zlib.h>

#include <cstdlib>
#include <sstream>

#include "datasets/codec.hpp"
#include "datasets/generator.hpp"
#include "datasets/idx.hpp"
#include "datasets/load.hpp"
#include "harness/grading/submission_files.hpp"
#include "harness/judge/backtrace.hpp"
#include "harness/judge/diagnostics.hpp"
#include "harness/judge/launcher.hpp"
#include "harness/judge/machine.hpp"
#include "harness/judge/phase_log.hpp"
#include "harness/report/html.hpp"
#include "harness/report/terminal.hpp"
#include "harness/results/json_result.hpp"
#include "platform/archive.hpp"
#include "platform/error.hpp"

namespace clinic {
namespace {

constexpr DataRequest kRequest{.count = 2, .side = 4, .seed = 1};
/// Separates the image file from the label file in an IDX input.
constexpr std::string_view kSeparator = "LABELS";

const fs::path& get_scratch_directory() {
  static const TemporaryDirectory directory;
  return directory.path();
}

std::vector<std::string> make_idx_seeds() {
  write_image_set(generate_images(kRequest), get_scratch_directory() / "seed");
  const std::vector<fs::path> files = list_directory(get_scratch_directory() / "seed");
  const std::string images = read_file(files.at(0));
  const std::string labels = std::string(kSeparator) + read_file(files.at(1));
  gzFile packed = ::gzopen((get_scratch_directory() / "packed").c_str(), "wb");
  ::gzwrite(packed, images.data(), images.size());
  ::gzclose(packed);
  return {images + labels, read_file(get_scratch_directory() / "packed") + labels};
}

void read_as_idx(std::string_view bytes) {
  const size_t separator_index = std::min(bytes.find(kSeparator), bytes.size());
  const std::string_view images = bytes.substr(0, separator_index);
  const std::string_view labels =
      bytes.substr(std::min(separator_index + kSeparator.size(), bytes.size()));
  const std::vector<fs::path> staged = list_directory(get_scratch_directory() / "seed");
  write_file(staged.at(0), images);
  write_file(staged.at(1), labels);
  write_file(get_scratch_directory() / "images-idx3-ubyte", images);
  write_file(get_scratch_directory() / "labels-idx1-ubyte", labels);
  try {
    load_dataset(get_scratch_directory() / "images-idx3-ubyte", kRequest);
  } catch (const Error&) {
    read_image_set(get_scratch_directory() / "seed");
  }
}

std::vector<std::string> make_cifar_seeds() { return {std::string(size_t{2} * 3073, '\1')}; }

void read_as_cifar(std::string_view bytes) {
  write_file(get_scratch_directory() / "data_batch_1.bin", bytes);
  load_dataset(get_scratch_directory() / "data_batch_1.bin", kRequest);
}

std::vector<std::string> make_image_seeds() {
  const Image image = generate_images(kRequest).image(0);
  png_image png{.version = PNG_IMAGE_VERSION, .width = 4, .height = 4, .format = PNG_FORMAT_RGB};
  ::png_image_write_to_file(&png, (get_scratch_directory() / "png").c_str(), 0, image.rgb.data(), 0,
                            nullptr);
  return {encode_jpeg(image), read_file(get_scratch_directory() / "png")};
}

void read_as_image(std::string_view bytes) {
  ImageSet(1, 4).set_image(0, decode_image(bytes, 4), 0);
}

std::vector<std::string> make_archive_seeds() {
  make_idx_seeds();
  NamedContents files;
  for (const fs::path& file : list_directory(get_scratch_directory() / "seed"))
    files["in/" + file.filename().string()] = read_file(file);
  write_file(get_scratch_directory() / "archive", pack_archive(files, ArchiveFormat::kTarGz));
  const std::string jpeg = make_image_seeds().at(0);
  const std::string zip =
      pack_archive({{"train/a/1.jpg", jpeg}, {"train/b/2.jpg", jpeg}}, ArchiveFormat::kZip);
  // Also seed an uncompressed tar, since few mutations pass gzip's checksum.
  std::string plain(4096, '\0');
  gzFile packed = ::gzopen((get_scratch_directory() / "archive").c_str(), "rb");
  ::gzread(packed, plain.data(), plain.size());
  ::gzclose(packed);
  return {read_file(get_scratch_directory() / "archive"), plain, zip};
}

void read_as_archive(std::string_view bytes) {
  write_file(get_scratch_directory() / "archive", bytes);
  remove_directory(get_scratch_directory() / "unpacked");
  unpack_archive(get_scratch_directory() / "archive", get_scratch_directory() / "unpacked");
  load_dataset(get_scratch_directory() / "archive", {1, 4, 1});
}

std::vector<std::string> make_message_seeds() {
  std::string run;
  for (const char* phase : {kInitPhase, "train", kEndMark}) run += encode(PhaseMark{phase});
  return {run + encode(Series{{kStepSeries, {0.1, 0.05}}, {"other", {3}}}) +
          encode(Measurement{"x", 1, "note"}) + encode(ValidationError{"why"})};
}

/// Also renders the reports, which plot the series that a program sends.
void read_as_messages(std::string_view bytes) {
  PhaseLog log({});
  ProcessSnapshot now{};
  RunRecord run;
  std::istringstream lines{std::string(bytes)};
  for (std::string line; std::getline(lines, line);) {
    const Message message = decode(line);
    if (const auto* series = std::get_if<Series>(&message)) run.series = *series;
    if (const auto* mark = std::get_if<PhaseMark>(&message)) {
      now.clock += Milliseconds(0.1);
      log.add(*mark, now);
    }
  }
  run.phases = log.phases();
  decode_trial(encode_trial({"trial", {{"run", run}}}));
  const LabResult result{.lab = {.plots = {{{kStepSeries}}, {{"other"}}}},
                         .traces = {{Variant::kExercise, run.series}}};
  render_result(result, {});
  to_json({}, {}, std::vector{result});
  const Observation observed{.variant = Variant::kExercise, .traces = result.traces};
  render_html_report(detect_machine(Device::kCpu), {}, {{{result.lab, {observed}}, result}});
  log.require_complete(run.series);
}

std::vector<std::string> make_output_seeds() {
  return {fmt::format("libtorch error: x\n{0}12 libc.so _ZN1a1bEv\n{0}34  \n", kFrameTag),
          "/l/a.h:1:2: error: x\n    1 | y\n/w/e.cpp:3:4: note: z\n"};
}

void read_as_output(std::string_view bytes) {
  LabResult result{.notes = {extract_failure_cause(std::string(bytes))},
                   .output = std::string(bytes)};
  result.notes.push_back(condense_diagnostics(result.output, "/w", "/k"));
  for (const Frame& frame : extract_frames(result.output))
    result.notes.push_back(format_library_frame(frame));
  if (render_result(result, {}).contains('\033')) std::abort();
  to_json({}, {}, std::vector{result});
}

std::vector<std::string> make_submission_seeds() {
  const std::string relative_path =
      pack_archive({{"01-a/exercise.cpp", "int a;"}}, ArchiveFormat::kTarGz);
  return {pack_archive({{"w/01-a/exercise.cpp", "int b;"}, {"w/x.tgz", relative_path}},
                       ArchiveFormat::kZip)};
}

/// A malformed submission must not throw, so that the rest of the class is still graded.
void read_as_submission(std::string_view bytes) {
  write_file(get_scratch_directory() / "entry.zip", bytes);
  try {
    for (const auto& [name, content] :
         read_submission_files(get_scratch_directory() / "entry.zip", {"01-a"}).files) {
      if (!name.starts_with("entry.zip/") || name.contains("/../")) std::abort();
    }
  } catch (const Error&) {
    std::abort();
  }
}

struct Reader {
  std::string_view name;
  std::vector<std::string> (*make_seeds)();
  void (*read)(std::string_view);
};

constexpr std::array<Reader, 7> kReaders = {
    {{"idx", make_idx_seeds, read_as_idx},
     {"cifar", make_cifar_seeds, read_as_cifar},
     {"image", make_image_seeds, read_as_image},
     {"archive", make_archive_seeds, read_as_archive},
     {"messages", make_message_seeds, read_as_messages},
     {"output", make_output_seeds, read_as_output},
     {"submission", make_submission_seeds, read_as_submission}}};

const Reader& get_selected_reader() {
  const char* name = std::getenv("CLINIC_FUZZ");
  const auto found = std::ranges::find(kReaders, name == nullptr ? "" : name, &Reader::name);
  if (found == kReaders.end()) throw Error("CLINIC_FUZZ must name a reader of tests/fuzz/fuzz.cpp");
  return *found;
}

}  // namespace
}  // namespace clinic

// NOLINTBEGIN(readability-identifier-naming)
/// Writes valid seed inputs to the corpus directory, if the last argument is a directory.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  int count = 0;
  for (const std::string& seed : clinic::get_selected_reader().make_seeds()) {
    clinic::get_selected_reader().read(seed);
    if (is_directory(corpus)) clinic::write_file(corpus / fmt::format("seed-{}", count++), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  try {
    clinic::get_selected_reader().read({reinterpret_cast<const char*>(bytes), size});
  } catch (const clinic::Error&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
