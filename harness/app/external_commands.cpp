#include "harness/app/external_commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/contract/protocol.hpp"

namespace clinic {
namespace {

bool has_option(const Command& command, const std::string& option) {
  return std::ranges::any_of(command.arguments, [&](const std::string& argument) {
    return argument == option || argument.starts_with(option + '=');
  });
}

/// ctest writes its log in the preset's build directory, which a read-only image does not allow.
/// Returns a writable directory with the same presets and tests.
fs::path copy_test_project() {
  fs::path project = get_state_directory() / fmt::format("ctest-{}", ::getpid());
  remove_directory(project);
  for (const fs::path& preset : {fs::path("release"), get_build_root().filename()}) {
    if (!fs::create_directories(project / "build" / preset)) continue;
    for (const char* file : {"CTestTestfile.cmake", "CTestCustom.cmake"})
      fs::copy_file(get_build_root() / file, project / "build" / preset / file);
  }
  fs::copy_file(get_source_root() / "CMakePresets.json", project / "CMakePresets.json");
  return project;
}

}  // namespace

Command make_exec_command(const Checkout& checkout, Device device,
                          const std::vector<std::string>& arguments) {
  Command command{arguments};
  // ctest runs its tests in another directory, where a relative path would mean something else.
  if (!checkout.work_directory.empty())
    command.environment[kWorkVariable] = fs::absolute(checkout.work_directory);
  if (command.environment.contains(kCourseVariable))
    command.environment[kCourseVariable] = get_course_file(checkout);
  command.environment["CLINIC_DEVICE"] = to_string(device);
  if (command.arguments.front() == "ctest" && has_option(command, "--preset")) {
    command.directory = get_source_root();
    if (is_container_image() && ::access(get_build_root().parent_path().c_str(), W_OK) != 0) {
      command.directory = copy_test_project();
      if (!has_option(command, "--output-junit"))
        fmt::print(stderr, "The image is read-only, so the JUnit file is {}/build/grade.xml\n",
                   command.directory.string());
    }
  }
  return command;
}

Command make_gdb_command(const fs::path& program, const fs::path& source,
                         const RunOptions& run_options) {
  Command gdb{{"gdb", "-q", "-iex", "set debuginfod enabled off", "-ex",
               fmt::format("rbreak {}:^lab::", source.filename().string()), "-ex",
               "enable once 1-$bpnum", "-ex", "run", "--args", program}};
  const std::vector<std::string> arguments = to_arguments({.run_options = run_options});
  gdb.arguments.insert(gdb.arguments.end(), arguments.begin(), arguments.end());
  gdb.environment[kDebuggedVariable] = "1";
  // A program that gdb kills leaves its temporary files, so each session clears their directory.
  const fs::path temporary_directory = program.string() + "-scratch";
  remove_directory(temporary_directory);
  fs::create_directory(temporary_directory);
  gdb.environment["TMPDIR"] = temporary_directory;
  return gdb;
}

}  // namespace clinic
