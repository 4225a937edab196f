// Reports the system calls that the sandbox refuses. Landlock and seccomp log them only to the
// kernel's audit log, which an ordinary user cannot read.
#pragma once

namespace clinic {

/// Forks, and returns only in the child. The parent traces the child with ptrace, prints a
/// kDenialTag line to standard error for each call that fails with EACCES, EPERM or ENOSYS, and
/// then exits as the child did. Throws Error if ptrace is unavailable.
void continue_as_traced_child();

}  // namespace clinic
