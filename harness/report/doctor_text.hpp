// Renders the result of `clinic doctor` for a terminal.
#pragma once

#include <string>

#include "harness/report/text.hpp"
#include "harness/results/doctor_result.hpp"

namespace clinic {

std::string render_doctor_result(const DoctorResult& doctor_result, Palette palette);

}  // namespace clinic
