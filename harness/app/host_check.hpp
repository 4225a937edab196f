// Tests which labs this machine can run and grade, and measures its timing noise.
#pragma once

#include "harness/app/lab_session.hpp"

namespace clinic {

/// Runs the checks of `clinic doctor`. A failure of the trial exercise or of the GPU smoke test is
/// part of the result, and is not thrown.
DoctorResult check_host(const SessionOptions& options);

}  // namespace clinic
