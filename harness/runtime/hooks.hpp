// Optional hooks that any exercise may define inside namespace lab.
#pragma once

#include <map>
#include <string>

namespace lab {

/// Runs once on the main thread, before any tensor exists. Use it for process-wide settings.
void before_tensors();

/// Environment variables that the program should start with, as in `return {{"NAME", "1"}};`.
/// Only those in `allowed_variables` of the lab's lab.toml are accepted.
std::map<std::string, std::string> environment();

}  // namespace lab

// A hook in the global namespace would be silently ignored. These make that a compile error.
void before_tensors() = delete;                             // Define it inside namespace lab.
std::map<std::string, std::string> environment() = delete;  // Define it inside namespace lab.
