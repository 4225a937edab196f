// Measures GPU activity from the CUPTI records that libtorch's profiler collects.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <string>
#include <vector>

#include "harness/probes/probe.hpp"

namespace clinic {

/// The series that replaces the probe's measurements when CUPTI recorded nothing.
constexpr const char* kGpuActivityMissing = "gpu_activity_missing";
constexpr const char* kGpuActivityMissingReason =
    "CUPTI recorded no GPU activity, so launches and waits were not measured. Run ./clinic doctor "
    "--device cuda.";

/// A call on the host, or a kernel or copy on the GPU.
struct Activity {
  std::string name;
  bool on_gpu = false;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};

/// Returns the name of the host activity that spans the lab's code in `step`.
std::string format_step_activity_name(int64_t step);

/// Returns one value each for kGpuLaunches, kGpuWaits and kGpuBusy. It excludes the first quarter
/// of the steps as warm-up, and the harness's calls between steps. If no launch or no GPU activity
/// was recorded, it returns only the series kGpuActivityMissing.
Series summarize_activity(std::vector<Activity> activities, int64_t steps);

/// Profiles the steps, and records the series of summarize_activity() after the last one.
std::unique_ptr<Probe> make_gpu_activity_probe(c10::Device device);

}  // namespace clinic
