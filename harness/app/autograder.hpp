// Grades one submission for Gradescope, in a container of its own, as a class of one student.
#pragma once

#include "harness/app/checkout.hpp"
#include "harness/contract/program_options.hpp"

namespace clinic {

struct GradescopeOptions {
  Checkout checkout;
  RunOptions run_options;
  fs::path submission_path;
  fs::path output_file;
};

/// Writes Gradescope's results to `options.output_file`. On an exception, writes the error there
/// and rethrows.
void run_autograder(const GradescopeOptions& options);

}  // namespace clinic
