#include "harness/sandbox/sandbox.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "platform/error.hpp"

namespace clinic {
namespace {

/// CPATH and similar variables are excluded: they could select another libtorch.
constexpr std::array<std::string_view, 6> kAllowedVariables = {
    "PATH",         "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
    "ASAN_OPTIONS", "UBSAN_OPTIONS"};

constexpr const char* kNamespaceAdvice =
    "allow user namespaces: in Docker with --security-opt seccomp=unconfined --security-opt "
    "apparmor=unconfined, and elsewhere with sysctl user.max_user_namespaces=1000 (docs/hosts.md)";

}  // namespace

std::optional<std::string> find_sandbox_problem(SandboxMode sandbox_mode, const Paths& hidden) {
  const TemporaryDirectory scratch;
  const fs::path directory = scratch.path() / "probe";
  fs::create_directory(directory);
  // One path from each location that a check reads: the build, the checkout, the toolchain and
  // TMPDIR.
  const Policy policy{.sandbox_mode = sandbox_mode,
                      .readable = {CLINIC_CONFINE, CLINIC_HARNESS_DIR, CLINIC_CXX, directory},
                      .writable = {directory},
                      .hidden = hidden};
  const CompletedProcess probe =
      run_command(wrap_in_sandbox({.directory = directory}, policy), Seconds::max());
  if (probe.succeeded()) return std::nullopt;
  if (probe.output.empty()) return "the attempt " + probe.exit.value().describe();
  return probe.output.substr(0, probe.output.find('\n'));
}

SandboxChoice choose_sandbox(TrustLevel trust_level) {
  const auto landlock_problem = find_sandbox_problem();
  if (!landlock_problem) return {};
  const auto namespace_problem = find_sandbox_problem(SandboxMode::kNamespace);
  if (!namespace_problem) return {SandboxMode::kNamespace, *landlock_problem};
  const std::string problem = fmt::format("{}, and it {}", *landlock_problem, *namespace_problem);
  if (trust_level == TrustLevel::kSelf) return {SandboxMode::kPartial, problem};
  if (::geteuid() != 0) {
    throw Error(
        "other people's code cannot be sandboxed here: {}. Run this command as root (docker run "
        "--user root), so that each job gets a user of its own, or {}",
        problem, kNamespaceAdvice);
  }
  ::umask(S_IWGRP | S_IWOTH);  // That user must read the files that the judge stages for it.
  if (const auto user_problem = find_sandbox_problem(SandboxMode::kOtherUser)) {
    throw Error(
        "other people's code cannot be sandboxed here: {}, and it {}. Put the kit, CLINIC_HOME and "
        "TMPDIR where every user can access them, or {}",
        problem, *user_problem, kNamespaceAdvice);
  }
  return {SandboxMode::kOtherUser, problem};
}

Paths hide_from_other_users(const Paths& paths) {
  Paths changed;
  for (const fs::path& path : paths) {
    std::error_code error;  // The probe below reports the consequence.
    const fs::file_status status = fs::status(path, error);
    if (error || (status.permissions() & fs::perms::others_all) == fs::perms::none) continue;
    if (is_within(fs::temp_directory_path(), path) || is_within(CLINIC_CONFINE, path)) continue;
    fs::permissions(path, fs::perms::others_all, fs::perm_options::remove, error);
    if (!error) changed.push_back(path);
  }
  if (const auto problem = find_sandbox_problem(SandboxMode::kOtherUser, paths)) {
    throw Error(
        "submissions run as another user here, and the kit {}. Move that to a directory that only "
        "root can read, or {}",
        *problem, kNamespaceAdvice);
  }
  return changed;
}

Command wrap_in_sandbox(Command command, Policy policy) {
  policy.open_descriptors =
      (command.passed_descriptor ? kPassedDescriptor : kChannelDescriptor) + 1;
  command.arguments.insert(command.arguments.begin(),
                           {CLINIC_CONFINE, nlohmann::json(policy).dump()});
  std::erase_if(command.environment, [](const auto& variable) {
    return std::ranges::count(kAllowedVariables, variable.first) == 0;
  });
  // nvidia-smi names the GPU, and numbers devices in this order. CUDA's default order differs.
  if (policy.role == Role::kGpuRun) command.environment.emplace("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  if (!policy.writable.empty()) {
    command.environment.insert({{"HOME", policy.writable[0]}, {"TMPDIR", policy.writable[0]}});
  }
  return command;
}

}  // namespace clinic
