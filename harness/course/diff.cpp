#include "harness/course/diff.hpp"

#include "platform/error.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace clinic {

std::string compute_diff(const LabelledText& before, const LabelledText& after) {
  const TemporaryDirectory temporary_directory;
  write_file(temporary_directory.path() / "before", before.text);
  write_file(temporary_directory.path() / "after", after.text);
  std::string changes;
  const CompletedProcess diff =
      run_command({{"diff", "--unified", "--text", "--strip-trailing-cr", "--label=" + before.label,
                    "--label=" + after.label, "before", "after"},
                   temporary_directory.path()},
                  Seconds::max(), [&](std::string_view chunk) { changes += chunk; });
  if (diff.exit.value().status > 1) throw Error("diff failed: {}", diff.output);
  return changes;
}

}  // namespace clinic
