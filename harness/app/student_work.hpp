// The student's work directory, and which lab a command applies to.
#pragma once

#include <string>
#include <vector>

#include "harness/app/checkout.hpp"
#include "harness/course/lab_progress.hpp"

namespace clinic {

Workspace open_workspace(const Checkout& checkout);
/// Creates the work directory if necessary. Throws Error, with the remedy, if it is not writable.
Workspace open_writable_workspace(const Checkout& checkout);
CourseProgress open_overview(const Checkout& checkout);

/// Returns the first lab of `lab_names`, or the student's current lab if `lab_names` is empty.
LabSpec select_lab(const Checkout& checkout, const std::vector<std::string>& lab_names);
/// Returns the labs of `lab_names`, or all started graded labs if it is empty. Throws Error if a
/// named lab is not started, or if the result would be empty.
std::vector<LabSpec> select_started_labs(const Checkout& checkout,
                                         const std::vector<std::string>& lab_names);
/// Makes `lab` the current lab, and writes compile_commands.json for editors.
void activate_lab(const Checkout& checkout, const LabSpec& lab);

/// Increments the stored number of revealed hints, up to `hint_count`, and returns it. Makes `lab`
/// the current lab.
size_t reveal_next_hint(const Workspace& workspace, const LabSpec& lab, size_t hint_count);

}  // namespace clinic
