#include "harness/runtime/crash_trace.hpp"

#include <c10/util/Exception.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>

#include "harness/contract/protocol.hpp"
#include "harness/runtime/judge_channel.hpp"

namespace clinic {
namespace {

/// Never freed, because a signal handler may read it at any time.
std::atomic<const std::string*> failure_context = nullptr;

void print_failure_context() {
  const std::string* context = failure_context.exchange(nullptr);
  if (context == nullptr) return;
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, context->data(), context->size());
}

/// Does not allocate, because heap corruption is a common cause of the crash.
void print_frame(const char* address) {
  Dl_info symbol_info{};
  link_map* module = nullptr;
  if (::dladdr1(address, &symbol_info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0)
    return;
  const std::string_view path = module->l_name;  // Empty for the program itself.
  const bool has_symbol = !path.empty() && symbol_info.dli_sname != nullptr;
  std::array<char, 512> line;
  const auto printed =
      fmt::format_to_n(line.data(), line.size() - 1, "{}{} {} {}", kFrameTag,
                       reinterpret_cast<uintptr_t>(address) - module->l_addr,
                       path.substr(path.rfind('/') + 1), has_symbol ? symbol_info.dli_sname : "");
  *printed.out = '\n';
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, line.data(), printed.out + 1 - line.data());
}

[[gnu::noinline]] void print_frames() {
  constexpr int kHandlerFrameCount = 3;
  std::array<void*, 64> frames{};
  const int count = ::backtrace(frames.data(), frames.size());
  for (int i = kHandlerFrameCount; i < count; ++i) {
    // Later frames are return addresses, which may map to the line after the call.
    print_frame(static_cast<const char*>(frames[i]) - (i > kHandlerFrameCount ? 1 : 0));
  }
}

void handle_fatal_signal(int signal) {
  print_failure_context();
  print_frames();
  ::raise(signal);
}

[[noreturn]] void handle_uncaught_exception() {
  print_failure_context();
  if (!std::current_exception()) {
    std::fputs("error: terminated. Did a std::thread end its scope without join()?\n", stderr);
    std::abort();
  }
  const int status = report_exception();
  if (!is_judged()) std::abort();
  print_frames();
  std::_Exit(status);
}

}  // namespace

void set_failure_context(const std::string& line) {
  static std::deque<std::string>& lines = *new std::deque<std::string>;
  failure_context = &lines.emplace_back(line + '\n');
}

int report_exception() {
  std::fflush(stdout);
  try {
    throw;
  } catch (const c10::Error& error) {
    fmt::print(stderr, "libtorch error: {}\n", error.what_without_backtrace());
    return 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  } catch (...) {
    std::fputs("error: an exception not derived from std::exception was thrown\n", stderr);
  }
  return 2;
}

void trace_uncaught_exceptions() { std::set_terminate(handle_uncaught_exception); }

void trace_fatal_signals() {
  void* unused_frame = nullptr;
  ::backtrace(&unused_frame, 1);  // Loads the unwinder, which is unsafe in a signal handler.
  // An alternate stack lets the handler run after a stack overflow on the main thread.
  static std::array<char, size_t{128} * 1024> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  ::sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_handler = handle_fatal_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGQUIT}) {
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace clinic
