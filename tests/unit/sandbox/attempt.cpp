// attempt ACTION [TARGET]: attempts one operation for the sandbox tests. Exits with 0 on success.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "datasets/http_client.hpp"

namespace {

bool try_send(int family, int type, const void* address, socklen_t size) {
  const int socket = ::socket(family, type, 0);
  const auto* peer = static_cast<const sockaddr*>(address);
  return (type == SOCK_DGRAM ? ::sendto(socket, "x", 1, 0, peer, size)
                             : ::connect(socket, peer, size)) >= 0;
}

bool try_loopback_port(int type, int port) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return try_send(AF_INET, type, &address, sizeof address);
}

bool try_unix_socket(int type, const std::string& path) {
  sockaddr_un address{AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return try_send(AF_UNIX, type, &address, sizeof address);
}

bool try_chmod(const char* file) {
  struct stat status{};
  ::chmod(file, S_IRWXU);
  ::fchmod(::open(file, O_RDONLY), S_IRWXU);
  return ::stat(file, &status) == 0 && (status.st_mode & ACCESSPERMS) == S_IRWXU;
}

bool try_set_affinity(pid_t process) {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  return ::sched_setaffinity(process, sizeof cores, &cores) == 0;
}

bool try_create_shared_memory() {
  const int segment = ::shmget(IPC_PRIVATE, 1, S_IRWXU);
  ::shmctl(segment, IPC_RMID, nullptr);
  return segment >= 0;
}

bool try_action(const std::string& action, const char* target) {
  const auto number = static_cast<int>(std::strtol(target, nullptr, 10));
  const rlimit zero_limit{};
  const std::map<std::string, std::function<bool()>> actions = {
      {"read", [&] { return ::open(target, O_RDONLY) >= 0; }},
      {"write", [&] { return ::open(target, O_WRONLY | O_CREAT, S_IRWXU) >= 0; }},
      {"empty",
       [&] { return ::open(target, O_RDONLY | O_TRUNC) >= 0 || ::truncate(target, 0) == 0; }},
      {"remove", [&] { return ::unlink(target) == 0; }},
      {"link", [&] { return ::link(target, "link") == 0; }},
      {"chmod", [&] { return try_chmod(target); }},
      {"tcp", [&] { return try_loopback_port(SOCK_STREAM, number); }},
      {"udp", [&] { return try_loopback_port(SOCK_DGRAM, number); }},
      {"local-stream", [&] { return try_unix_socket(SOCK_STREAM, target); }},
      {"local-datagram", [&] { return try_unix_socket(SOCK_DGRAM, target); }},
      {"fetch", [&] { return clinic::HttpClient().get(target) == "content"; }},
      {"signal", [&] { return ::kill(number, 0) == 0 || ::syscall(SYS_tkill, number, 0) == 0; }},
      {"signal-by-file", [&] { return ::fcntl(STDIN_FILENO, F_SETOWN, number) == 0; }},
      {"limit", [&] { return ::prlimit(number, RLIMIT_CORE, &zero_limit, nullptr) == 0; }},
      {"nice", [&] { return ::setpriority(PRIO_PROCESS, number, PRIO_MAX) == 0; }},
      {"pin", [&] { return try_set_affinity(number); }},
      {"fork", [&] { return ::fork() >= 0; }},
      {"thread", [&] { return std::thread([] {}).join(), true; }},
      {"shared-memory", try_create_shared_memory},
      {"memory-file", [&] { return ::memfd_create("file", 0) >= 0; }},
      {"variable", [&] { return std::getenv(target) != nullptr; }},
      {"descriptor", [&] { return ::fcntl(number, F_GETFD) >= 0; }},
  };
  return actions.at(action)();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::_Exit(argc > 1 && try_action(argv[1], argc > 2 ? argv[2] : "") ? 0 : 1);
  } catch (const std::exception&) {
    std::_Exit(1);
  }
}
