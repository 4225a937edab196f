// Renders the instructor's summary page: scores, the most frequently failed checks and warnings.
#pragma once

#include "harness/grading/gradebook.hpp"

namespace clinic {

std::string render_class_page(const Gradebook& gradebook);

}  // namespace clinic
