// Compiled once, so that an exercise builds in about a second and not in twenty.
#pragma once

// `torch::NoGradGuard();` looks like Python and does nothing. This makes the compiler say so.
namespace c10 {
struct [[nodiscard("a guard with no name ends at the ';'. Give it one")]] NoGradGuard;
}  // namespace c10

#include <ATen/autocast_mode.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <torch/torch.h>
// Some standard libraries bring these in and some do not. An exercise must build alike with all.
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <span>
#include <thread>

namespace clinic::precompiled {

/// Never called. It has std::async's machinery instantiated here, and not in each exercise.
inline std::string instantiate_async() {
  std::async([] {}).get();
  return std::async([] { return std::string(); }).get();
}

}  // namespace clinic::precompiled
