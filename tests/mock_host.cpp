// mock_host HOST COMMAND...: runs the command with the system calls of another host.
#include <fmt/format.h>

#include "platform/process.hpp"
#include "tests/host_filter.hpp"

int main(int argc, char** argv) try {
  using clinic::Host;
  const std::map<std::string, Host> hosts = {{"landlock-abi-1", Host::kLandlockAbi1},
                                             {"no-landlock", Host::kNoLandlock},
                                             {"no-namespaces", Host::kNoLandlockOrNamespaces}};
  if (argc < 3 || !hosts.contains(argv[1]))
    throw std::invalid_argument(
        "usage: mock_host landlock-abi-1|no-landlock|no-namespaces COMMAND...");
  const clinic::Command command{.arguments = {argv + 2, argv + argc}, .inherits_output = true};
  const clinic::ProcessExit exit = clinic::run_on_host(hosts.at(argv[1]), [&] {
    return clinic::run_command(command, clinic::Seconds::max()).exit.value();
  });
  return exit.signal != 0 ? 128 + exit.signal : exit.status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
