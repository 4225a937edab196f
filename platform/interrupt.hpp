// Converts termination signals to an exception, so that destructors kill child processes and remove
// temporary directories.
#pragma once

namespace clinic {

/// Does not derive from std::exception, because only main() should catch it.
struct Interrupted {
  int signal;
};

/// Installs handlers that record SIGINT, SIGTERM and SIGHUP instead of terminating the process.
void defer_interrupts();

bool is_interrupted();
void throw_if_interrupted();

}  // namespace clinic
