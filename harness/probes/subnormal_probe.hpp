// Measures the fraction of subnormal floating-point values in tensors.
#pragma once

#include "harness/probes/probe.hpp"
#include "harness/probes/tensors.hpp"

namespace clinic {

/// Returns the fraction of the elements of `tensors` that are subnormal as float32, or 0 if there
/// are no elements. It tests bit patterns, because a floating-point comparison treats subnormals as
/// 0 in denormals-are-zero mode.
double subnormal_share(const Tensors& tensors);

/// Records "subnormal_share" of the tensors that `get_watched_tensors` returns after each step.
std::unique_ptr<Probe> make_subnormal_probe(TensorSource get_watched_tensors);

}  // namespace clinic
