// Renders a student's progress, hints and debriefs for a terminal.
#pragma once

#include <string>

#include "harness/course/lab_progress.hpp"
#include "harness/course/lab_text.hpp"
#include "harness/report/text.hpp"

namespace clinic {

/// Returns one line per lab, and marks the next lab with '>'.
std::string render_lab_list(const CourseProgress& course_progress, Palette palette);

/// Returns the suggested commands for the next lab, or for submitting if no lab remains.
std::string render_next_steps(const CourseProgress& course_progress, const Workspace& workspace,
                              Palette palette);

std::string render_section(const Section& section, Palette palette);

/// Returns the unified diff `diff` with its headers, additions and deletions coloured.
std::string render_diff(const std::string& diff, Palette palette);

}  // namespace clinic
