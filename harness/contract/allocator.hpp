// The glibc malloc settings for a lab's runs.
#pragma once

#include <optional>

#include "harness/contract/lab_spec.hpp"

namespace clinic {

/// Fixed values, because glibc adjusts its thresholds dynamically, which can double the step time.
struct AllocatorSettings {
  int mmap_threshold = 32 << 20;
  int trim_threshold = 256 << 20;
  /// glibc's default is 8 per core, which makes memory usage depend on the core count.
  int arenas = 8;
};

/// Returns nullopt if `lab` studies the default allocator.
inline std::optional<AllocatorSettings> get_allocator_settings(const LabSpec& lab) {
  if (lab.default_allocator) return std::nullopt;
  // At this threshold each large tensor has its own mapping, which is unmapped when it is freed.
  constexpr int kLowThreshold = 128 << 10;
  return lab.returns_memory ? AllocatorSettings{kLowThreshold, kLowThreshold} : AllocatorSettings{};
}

}  // namespace clinic
