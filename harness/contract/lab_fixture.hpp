// The inputs of a lab program: its images, and the mirror that serves them.
#pragma once

#include <memory>
#include <optional>

#include "datasets/connection_broker.hpp"
#include "datasets/image_set.hpp"
#include "datasets/mirror.hpp"
#include "harness/contract/lab_spec.hpp"
#include "harness/contract/program_options.hpp"

namespace clinic {

/// The path on the mirror of the archive that contains the whole data set.
constexpr const char* kArchiveName = "dataset.tar.gz";

/// Returns the path on the mirror of the JPEG file for image `index`.
std::string frame_name(size_t index);

/// Returns version `edition` of the data set: `images` rotated by `edition - 1` positions.
ImageSet edition_of(ImageSet images, int edition);

class LabFixture {
 public:
  LabFixture(const LabSpec& lab, const RunOptions& run_options);

  const LabSpec& lab() const { return lab_; }
  const ImageSet& images() const { return images_; }

  /// Configures the mirror's content and link for `run`. Does nothing if the lab has no mirror.
  void prepare(const RunSpec& run);

  /// Returns an empty string if the lab has no mirror.
  std::string mirror_url() const { return mirror_ ? mirror_->url() : ""; }
  /// Returns null if the lab has no mirror.
  std::unique_ptr<ConnectionBroker> create_connection_broker() const {
    return mirror_ ? std::make_unique<ConnectionBroker>(mirror_->port()) : nullptr;
  }
  int64_t bytes_published() const { return bytes_published_; }
  int64_t bytes_served() const { return mirror_ ? mirror_->bytes_served() : 0; }

 private:
  const LabSpec& lab_;
  ImageSet images_;
  std::optional<Mirror> mirror_;
  std::map<int, std::shared_ptr<const MirrorFiles>> editions_;
  int64_t bytes_published_ = 0;
};

}  // namespace clinic
