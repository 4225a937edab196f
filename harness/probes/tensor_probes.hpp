// Probes of tensor memory, on either device. `allocator` must outlive the probe.
#pragma once

#include "harness/probes/allocator_monitor.hpp"
#include "harness/probes/probe.hpp"

namespace clinic {

/// Attributes the memory that `allocator` holds now to the exercise, so that tensors created by
/// its hooks and static initializers count. Call this before the lab's setup.
void record_early_tensors(const AllocatorMonitor& allocator);

/// Records "tensor_mib", the peak tensor memory in each step, and "held_mib", the tensor memory
/// after it. Both exclude the lab's setup. On a GPU it also records "reserved_mib", the peak memory
/// that the allocator obtained from the driver.
std::unique_ptr<Probe> make_tensor_probe(const AllocatorMonitor& allocator);

/// Records "workspace_mib", the largest temporary allocation of one convolution in each step. On a
/// GPU that is cuDNN's workspace. It resets the allocator's peaks, so it cannot share a run with
/// the tensor probe.
std::unique_ptr<Probe> make_workspace_probe(const AllocatorMonitor& allocator);

}  // namespace clinic
