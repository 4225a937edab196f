// The sources and executables of a lab's starter and solution.
#pragma once

#include <string>
#include <vector>

#include "harness/app/checkout.hpp"
#include "harness/results/result.hpp"

namespace clinic {

/// Returns whether `lab` is in one of the course's private directories.
bool is_private_lab(const Checkout& checkout, const LabSpec& lab);
bool has_solution(const Checkout& checkout, const LabSpec& lab);
/// Throws Error if `variant` is the solution and this checkout has none for one of `labs`.
void require_variant(const Checkout& checkout, const std::vector<LabSpec>& labs, Variant variant);

/// Returns the name of `variant`, or "solution_cuda" for the solution on a GPU if `lab` has one.
std::string get_program_name(const Checkout& checkout, const LabSpec& lab, Variant variant,
                             Device device);
fs::path get_program_path(const Checkout& checkout, const LabSpec& lab, Variant variant,
                          Device device);
/// `variant` must be the starter or the solution.
fs::path get_source_path(const Checkout& checkout, const LabSpec& lab, Variant variant,
                         Device device);

/// Copies `program` out of its temporary directory, for perf, heaptrack or gdb, and returns the
/// path of the copy, whose file name is `name`.
fs::path save_program(const fs::path& program, const LabSpec& lab, const std::string& name);

}  // namespace clinic
