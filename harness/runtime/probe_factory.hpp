// Creates probes by name, and connects them to the run's device.
#pragma once

#include <memory>
#include <string>

#include "harness/probes/allocator_monitor.hpp"
#include "harness/probes/probe.hpp"
#include "harness/probes/tensors.hpp"

namespace clinic {

/// Returns the monitor of the allocator that holds the tensors on `device`.
const AllocatorMonitor& get_allocator_monitor(torch::Device device);

/// Throws Error unless `name` is in kProbeNames. Probes that inspect tensor values call
/// `get_watched_tensors`.
std::unique_ptr<Probe> make_probe(const std::string& name, torch::Device device,
                                  TensorSource get_watched_tensors = {});

}  // namespace clinic
