#include "harness/app/sandbox_setup.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <regex>

#include "harness/app/student_work.hpp"

namespace clinic {
namespace {

Paths find_matches(const fs::path& directory, const std::string& pattern) {
  const std::string escaped = std::regex_replace(
      fs::weakly_canonical(fs::absolute(directory)).string(), std::regex(R"([[*?\\])"), R"(\$&)");
  glob_t matches{};
  ::glob((escaped + '/' + pattern).c_str(), GLOB_BRACE, nullptr, &matches);
  Paths paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  return paths;
}

Paths list_secrets(const Checkout& checkout, const Paths& secret_paths) {
  Paths secrets = find_matches(get_source_root(),
                               "{.git,solutions,tests,build/*/CMakeFiles/*-solution*,build/*/labs/"
                               "*/{solution*,exercise,debug}}");
  for (const fs::path& directory : open_course(checkout).private_directories)
    std::ranges::copy(find_matches(directory, "{.git,solutions}"), std::back_inserter(secrets));
  for (const fs::path& path : secret_paths) {
    if (!path.empty()) secrets.push_back(fs::absolute(path));
  }
  const fs::path work_directory = open_workspace(checkout).root();
  for (const fs::path& exercise :
       find_matches(work_directory / "..", "*/[0-9][0-9]-*/exercise.cpp"))
    secrets.push_back(exercise.parent_path());
  return secrets;
}

}  // namespace

SandboxChoice prepare_sandbox(const Checkout& checkout, TrustLevel trust_level,
                              const Paths& secret_paths) {
  SandboxChoice choice = choose_sandbox(trust_level);
  if (choice.sandbox_mode != SandboxMode::kOtherUser || trust_level != TrustLevel::kOther)
    return choice;
  if (const Paths changed = hide_from_other_users(list_secrets(checkout, secret_paths));
      !changed.empty()) {
    fmt::print(stderr,
               "Submissions run as another user here, so other users' permissions were removed "
               "from {} and {} more paths (docs/hosts.md).\n",
               format_path(changed.front()), changed.size() - 1);
  }
  return choice;
}

}  // namespace clinic
