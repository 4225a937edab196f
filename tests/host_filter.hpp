// Seccomp filters that give a thread and its children the system calls of another host.
#pragma once

#include <poll.h>
#include <seccomp.h>

#include <cerrno>
#include <future>
#include <stdexcept>
#include <thread>

namespace clinic {

enum class Host : uint8_t {
  kThis,
  kLandlockAbi1,  ///< As on Linux 5.15. A ruleset for that version has its behaviour on any kernel.
  kNoLandlock,    ///< As on RHEL 8.
  kNoLandlockOrNamespaces,  ///< The same, in a container with Docker's default seccomp profile.
};

/// Answers each notification on `listener` with 1, until `stop` is requested.
inline void answer_version_queries(const std::stop_token& stop, int listener) {
  while (!stop.stop_requested()) {
    pollfd ready{.fd = listener, .events = POLLIN};
    if (::poll(&ready, 1, 20) != 1 || (ready.revents & POLLIN) == 0) continue;
    seccomp_notif* request = nullptr;
    seccomp_notif_resp* response = nullptr;
    ::seccomp_notify_alloc(&request, &response);
    if (::seccomp_notify_receive(listener, request) == 0) {
      *response = {.id = request->id, .val = 1};
      ::seccomp_notify_respond(listener, response);
    }
    ::seccomp_notify_free(request, response);
  }
}

/// Calls `body` on a new thread. That thread and its child processes see `host`'s system calls.
template <typename Body>
auto run_on_host(Host host, Body body) {
  const auto run_filtered = [&] {
    ::seccomp_reset(nullptr, 0);  // libseccomp keeps one listener, and would reuse an earlier one.
    const int landlock = ::seccomp_syscall_resolve_name("landlock_create_ruleset");
    const std::unique_ptr<void, void (*)(void*)> filter(::seccomp_init(SCMP_ACT_ALLOW),
                                                        ::seccomp_release);
    const scmp_arg_cmp is_version_query = {2, SCMP_CMP_EQ, 1, 0};
    if (host == Host::kLandlockAbi1)
      ::seccomp_rule_add_array(filter.get(), SCMP_ACT_NOTIFY, landlock, 1, &is_version_query);
    if (host >= Host::kNoLandlock)
      ::seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(ENOSYS), landlock, 0);
    if (host == Host::kNoLandlockOrNamespaces)
      ::seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 0);
    if (::seccomp_load(filter.get()) != 0) throw std::runtime_error("this kernel has no seccomp");
    const std::jthread server(answer_version_queries, ::seccomp_notify_fd(filter.get()));
    return body();
  };
  return std::async(std::launch::async, run_filtered).get();
}

}  // namespace clinic
