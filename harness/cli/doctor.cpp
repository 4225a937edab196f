// clinic doctor: describes this machine, the symptoms that it can show, and its timing noise.
#include <fmt/format.h>

#include "harness/app/host_check.hpp"
#include "harness/cli/commands.hpp"
#include "harness/report/doctor_text.hpp"

namespace clinic {

ExitStatus handle_doctor(const SessionOptions& options) {
  require_result_file("--json", options.json_file);
  const DoctorResult result = check_host(options);
  fmt::print("{}", render_doctor_result(result, get_palette(stdout)));
  write_result_file(options.json_file, to_json(result));
  const bool has_failed = result.host_error || (result.smoke_test && result.smoke_test->failure);
  return has_failed ? ExitStatus::kUsage : ExitStatus::kPass;
}

}  // namespace clinic
