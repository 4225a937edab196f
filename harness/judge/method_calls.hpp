// Finds calls of member functions in C++ source, for a lab's `unsupported` methods.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace clinic {

struct MethodCall {
  std::string name;
  int line = 0;
};

/// Returns the first `.name` or `->name` followed by `(` or `<` whose name is a key of `methods`.
/// Comments and string literals are skipped, and macros are not expanded.
std::optional<MethodCall> find_method_call(const std::string& source,
                                           const std::map<std::string, std::string>& methods);

}  // namespace clinic
