// The lab program's side of `clinic doctor --device cuda`: one use of each CUDA component.
#pragma once

#include <c10/core/Device.h>

#include <functional>

namespace clinic {

/// Prints a kSmokeStepTag line before each step, and throws at the first step that fails.
/// `initialize_device` creates the CUDA context.
void run_gpu_smoke_test(const std::function<c10::Device()>& initialize_device);

}  // namespace clinic
