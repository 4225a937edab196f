// Prints a backtrace for the judge when a signal or an exception terminates the program.
#pragma once

#include <string>

namespace clinic {

/// Sets a line that is printed if a fatal signal or an uncaught exception ends the program.
void set_failure_context(const std::string& line);

/// Installs handlers for fatal signals that print the thread's backtrace: see kFrameTag.
void trace_fatal_signals();

/// Prints the current exception and returns an exit status: 1 for a libtorch error, otherwise 2.
int report_exception();

/// Installs a terminate handler that reports an uncaught exception without unwinding. Under the
/// judge it prints a backtrace and exits. Otherwise it aborts, which stops a debugger at the throw.
void trace_uncaught_exceptions();

}  // namespace clinic
