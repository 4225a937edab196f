// The exception type for errors that the user can fix. Its message is one line that names the
// cause.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <system_error>

namespace clinic {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Returns the description of the current `errno`.
inline std::string get_errno_message() { return std::generic_category().message(errno); }

}  // namespace clinic
