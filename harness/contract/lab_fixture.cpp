#include "harness/contract/lab_fixture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/codec.hpp"
#include "datasets/idx.hpp"
#include "datasets/load.hpp"
#include "platform/archive.hpp"
#include "platform/files.hpp"

namespace clinic {
namespace {

MirrorFiles encode_as_frames(const ImageSet& images) {
  MirrorFiles files;
  for (size_t i = 0; i < images.size(); ++i) files[frame_name(i)] = encode_jpeg(images.image(i));
  return files;
}

MirrorFiles encode_as_archive(const ImageSet& images) {
  const TemporaryDirectory scratch;
  write_image_set(images, scratch.path());
  NamedContents files;
  for (const fs::path& file : list_directory(scratch.path()))
    files[file.filename()] = read_file(file);
  return {{kArchiveName, pack_archive(files, ArchiveFormat::kTarGz)}};
}

}  // namespace

std::string frame_name(size_t index) { return fmt::format("frames/{:06}.jpg", index); }

ImageSet edition_of(ImageSet images, int edition) {
  // Reordering keeps the size constant, so that editions differ only in content.
  for (int changes = 1; changes < edition; ++changes) {
    const auto image_bytes = static_cast<ptrdiff_t>(images.image_bytes());
    std::ranges::rotate(images.pixels, images.pixels.begin() + image_bytes);
    std::ranges::rotate(images.labels, images.labels.begin() + 1);
  }
  return images;
}

LabFixture::LabFixture(const LabSpec& lab, const RunOptions& run_options)
    : lab_(lab),
      images_(load_dataset(run_options.dataset, {lab.samples, lab.side, run_options.seed})) {
  if (lab.mirror != MirrorContent::kNothing) mirror_.emplace();
}

void LabFixture::prepare(const RunSpec& run) {
  if (!mirror_) return;
  auto& files = editions_[run.edition];
  if (!files) {
    const auto convert =
        lab_.mirror == MirrorContent::kFrames ? encode_as_frames : encode_as_archive;
    files = std::make_shared<MirrorFiles>(convert(edition_of(images_, run.edition)));
  }
  bytes_published_ = 0;
  for (const auto& [name, content] : *files) bytes_published_ += std::ssize(content);

  LinkModel link{.latency = lab_.latency, .interrupts_first_download = run.fault == Fault::kCut};
  if (const Seconds time = run.transfer_time.value_or(lab_.transfer_time); time > Seconds(0)) {
    link.bytes_per_second = static_cast<double>(bytes_published_) / time.count();
  }
  mirror_->publish(files, link);
}

}  // namespace clinic
