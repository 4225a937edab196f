// Tests each restriction against files, servers and processes that the test creates. Every
// operation that must fail in the sandbox is also shown to succeed outside it.
#include "harness/sandbox/sandbox.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "datasets/connection_broker.hpp"
#include "datasets/mirror.hpp"
#include "harness/judge/access.hpp"
#include "platform/files.hpp"
#include "tests/host_filter.hpp"
#include "tests/matchers.hpp"

namespace clinic {
namespace {

using testing::HasSubstr;

class Sandboxed : public testing::TestWithParam<std::tuple<Role, Host>> {
 protected:
  void SetUp() override {
    const SandboxMode sandbox_mode =
        host_ == Host::kNoLandlock ? SandboxMode::kNamespace : SandboxMode::kFull;
    if (const auto problem = find_sandbox_problem(sandbox_mode)) GTEST_SKIP() << *problem;
    for (const char* directory : {"own", "given", "other"}) {
      fs::create_directory(get_path(directory));
      write_file(get_path(directory) / "file", "content");
    }
    policy_ = {.sandbox_mode = sandbox_mode,
               .role = role_,
               .readable = list_runtime_paths(CLINIC_ATTEMPT),
               .writable = {get_path("own")}};
    policy_.readable.insert(policy_.readable.end(), {CLINIC_ATTEMPT, get_path("given")});
  }

  fs::path get_path(const std::string& name) const { return scratch_.path() / name; }

  Command make_attempt_command(const std::string& action, const std::string& target) const {
    Command command{{CLINIC_ATTEMPT, action, target}, get_path("own")};
    command.environment["SECRET"] = "1";
    return command;
  }

  bool run_succeeds(const Command& command) const {
    return run_on_host(host_, [&] { return run_command(command, Seconds(30)).succeeded(); });
  }

  void expect_allowed(const std::string& action, const std::string& target = "") const {
    EXPECT_TRUE(run_succeeds(wrap_in_sandbox(make_attempt_command(action, target), policy_)))
        << action << " " << target;
  }

  void expect_denied(const std::string& action, const std::string& target = "") const {
    EXPECT_FALSE(run_succeeds(wrap_in_sandbox(make_attempt_command(action, target), policy_)))
        << action << " " << target;
    EXPECT_TRUE(run_succeeds(make_attempt_command(action, target)))
        << "Without the sandbox: " << action << " " << target;
  }

  bool has_all_of_proc() const { return host_ == Host::kNoLandlock && role_ != Role::kRun; }

  const Role role_ = std::get<Role>(GetParam());
  const Host host_ = std::get<Host>(GetParam());
  Policy policy_;

 private:
  TemporaryDirectory scratch_;
};

TEST_P(Sandboxed, AccessesOnlyAllowedPaths) {
  expect_allowed("read", get_path("given/file"));
  // Landlock's first two versions cannot limit truncate(), so it is refused everywhere.
  if (host_ != Host::kLandlockAbi1) expect_allowed("empty", get_path("own/file"));
  for (const char* action : {"write", "remove"}) expect_allowed(action, get_path("own/file"));
  fs::create_symlink(get_path("other/file"), get_path("own/shortcut"));
  for (const char* path : {"other", "other/file", "own/shortcut"})
    expect_denied("read", get_path(path));
  expect_denied("write", get_path("other/new"));
  for (const char* action : {"write", "link", "empty", "remove"}) {
    expect_denied(action, get_path("given/file"));
  }
}

TEST_P(Sandboxed, DeniesSocketConnections) {
  const Mirror server;
  expect_denied("tcp", std::to_string(server.port()));

  const Descriptor datagrams(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_in port{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof port;
  ASSERT_EQ(::bind(datagrams.get(), reinterpret_cast<sockaddr*>(&port), size), 0);
  ::getsockname(datagrams.get(), reinterpret_cast<sockaddr*>(&port), &size);
  expect_denied("udp", std::to_string(ntohs(port.sin_port)));

  for (const auto& [action, type] :
       {std::pair{"local-stream", SOCK_STREAM}, {"local-datagram", SOCK_DGRAM}}) {
    const Descriptor local(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    sockaddr_un address{AF_UNIX};
    get_path(action).string().copy(address.sun_path, sizeof address.sun_path - 1);
    ASSERT_EQ(::bind(local.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    ::listen(local.get(), 2);
    expect_denied(action, get_path(action));
  }
}

TEST_P(Sandboxed, BrokerConnectsOnlyToItsMirror) {
  Mirror mirror;
  mirror.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"file", "content"}}), {});
  Mirror other;
  other.publish(std::make_shared<MirrorFiles>(MirrorFiles{{"file", "other content"}}), {});
  const ConnectionBroker broker(mirror.port());
  for (const Mirror* requested : {&mirror, &other}) {
    Command command = make_attempt_command("fetch", requested->url() + "/file");
    command.passed_descriptor = broker.descriptor();
    command = wrap_in_sandbox(command, policy_);
    command.environment[kConnectionBrokerVariable] = std::to_string(kPassedDescriptor);
    EXPECT_TRUE(run_succeeds(command));
  }
  EXPECT_EQ(other.bytes_served(), 0);
}

TEST_P(Sandboxed, DeniesAccessToOtherProcesses) {
  const Process other_process({{"sleep", "100"}});
  const std::string id = std::to_string(other_process.id());
  for (const char* action : {"signal", "signal-by-file", "limit", "nice", "pin"}) {
    expect_denied(action, id);
  }
  expect_denied("read", "/proc/" + id + "/environ");
  expect_denied("read", "/proc/" + id + "/root" + get_path("other/file").string());
  if (!has_all_of_proc()) expect_denied("read", "/proc/" + id + "/cmdline");
}

TEST_P(Sandboxed, InheritsNoVariablesOrDescriptors) {
  expect_denied("variable", "SECRET");
  const Descriptor file(::open(get_path("other/file").c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor inherited(::fcntl(file.get(), F_DUPFD, 50));
  expect_denied("descriptor", std::to_string(inherited.get()));
}

TEST_P(Sandboxed, DeniesForkAndPersistentStateByRole) {
  expect_allowed("thread");
  expect_denied("shared-memory");
  if (role_ == Role::kTool) {
    expect_allowed("fork");
    return;
  }
  expect_denied("fork");
  expect_denied("chmod", get_path("given/file"));
  expect_denied("write", "/proc/self/clear_refs");
  if (role_ == Role::kRun) {
    expect_denied("memory-file");
    return;
  }
  expect_allowed("memory-file");  // NVIDIA's driver needs these two.
  expect_allowed("write", "/proc/thread-self/comm");
}

TEST_P(Sandboxed, ProcRulesSurviveEvictionFromTheKernelsCache) {
  if (has_all_of_proc()) return expect_denied("write", "/proc/self/clear_refs");
  if (role_ != Role::kGpuRun) return expect_denied("read", "/proc/devices");
  if (::access("/proc/sys/vm/drop_caches", W_OK) != 0) GTEST_SKIP() << "Eviction needs root";
  const Command reader{{"/bin/bash", "-c",
                        "echo >&3; read -r _ <&3; for name in devices cpuinfo meminfo; do "
                        "read -r _ </proc/$name || exit; done"},
                       get_path("own")};
  Process process(wrap_in_sandbox(reader, policy_));
  while (!process.poll(Milliseconds(50)) && !process.receive_line()) {
  }
  // The first pass only clears an entry's referenced flag.
  for (int pass = 0; pass < 2; ++pass) write_file("/proc/sys/vm/drop_caches", "2");
  process.send("\n");
  std::optional<ProcessExit> exit;
  while (!exit) exit = process.poll(Milliseconds(50));
  EXPECT_TRUE(exit->succeeded()) << process.output();
}

std::string format_parameters(const testing::TestParamInfo<std::tuple<Role, Host>>& info) {
  constexpr std::array kRoles = {"Tool", "Run", "GpuRun"};
  constexpr std::array kHosts = {"Landlock", "LandlockAbi1", "Namespace"};
  return fmt::format("{}With{}", kRoles.at(static_cast<size_t>(std::get<Role>(info.param))),
                     kHosts.at(static_cast<size_t>(std::get<Host>(info.param))));
}

INSTANTIATE_TEST_SUITE_P(Each, Sandboxed,
                         testing::Combine(testing::Values(Role::kTool, Role::kRun, Role::kGpuRun),
                                          testing::Values(Host::kThis, Host::kLandlockAbi1,
                                                          Host::kNoLandlock)),
                         format_parameters);

TEST(SandboxMode, IsPartialForOwnCodeWithoutLandlockOrNamespaces) {
  const SandboxChoice choice =
      run_on_host(Host::kNoLandlockOrNamespaces, [] { return choose_sandbox(TrustLevel::kSelf); });
  EXPECT_EQ(choice.sandbox_mode, SandboxMode::kPartial);
  EXPECT_THAT(choice.fallback_reason, AllOf(HasSubstr("no Landlock"), HasSubstr("user namespace")));
}

TEST(SandboxMode, OtherUserWritesItsDirectoryAndCannotReadPrivateFiles) {
  if (::geteuid() != 0) GTEST_SKIP() << "Only root can change its user";
  const TemporaryDirectory scratch;
  fs::create_directory(scratch.path() / "own");
  write_file(scratch.path() / "public", "");
  write_file(scratch.path() / "secret", "");
  fs::permissions(scratch.path() / "secret", fs::perms::owner_all);
  const auto run_as_other_user = [&](const Paths& readable, const Paths& hidden = {}) {
    const Command shell{
        {"/bin/sh", "-c", "PATH=/usr/bin:/bin; id -u; touch new && ls; cat ../secret"},
        scratch.path() / "own"};
    const Policy policy{SandboxMode::kOtherUser, Role::kTool, readable, {shell.directory}, hidden};
    return run_command(wrap_in_sandbox(shell, policy), Seconds(30)).output;
  };
  EXPECT_THAT(run_as_other_user({}),
              AllOf(testing::ContainsRegex("^6[0-9]{4}\nnew\n"), HasSubstr("Permission denied")));
  EXPECT_THAT(run_as_other_user({scratch.path() / "secret"}),
              HasSubstr("cannot let another user read"));
  EXPECT_THAT(run_as_other_user({}, {scratch.path() / "public"}), HasSubstr("cannot hide"));
}

TEST(SandboxMode, GpuRunKeepsTheDeviceOrderOrTakesThatOfNvidiaSmi) {
  const auto get_order = [](const Environment& environment) {
    return wrap_in_sandbox({.environment = environment}, {.role = Role::kGpuRun})
        .environment.at("CUDA_DEVICE_ORDER");
  };
  EXPECT_EQ(get_order({{"CUDA_DEVICE_ORDER", "FASTEST_FIRST"}}), "FASTEST_FIRST");
  EXPECT_EQ(get_order({}), "PCI_BUS_ID");
}

TEST(Access, ExcludesAncestorsOfTheCheckout) {
  const fs::path kit = fs::canonical(CLINIC_SOURCE_DIR);
  const Paths needed = list_build_paths(
      {"/usr/bin/c++", "-I" + kit.string(), "-I/", "-Ilabs", "-I" + (kit / "docs").string()}, kit);
  EXPECT_THAT(needed, testing::IsSupersetOf({kit / "docs", kit / "harness"}));
  EXPECT_THAT(needed,
              testing::Each(testing::Not(testing::AnyOf(kit, fs::path("/"), kit / "solutions"))));
}

}  // namespace

static void PrintTo(Role role, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << (role == Role::kTool ? "Tool" : role == Role::kRun ? "Run" : "GpuRun");
}

}  // namespace clinic
