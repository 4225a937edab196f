// The units that the kit measures in.
#pragma once

#include <chrono>

namespace clinic {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;
using Mebibytes = double;

constexpr double kBytesPerMebibyte = 1024.0 * 1024.0;

}  // namespace clinic
