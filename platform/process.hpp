// Runs a child process in its own process group and captures its output.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"
#include "platform/files.hpp"
#include "platform/process_stats.hpp"
#include "platform/units.hpp"

namespace clinic {

using Environment = std::map<std::string, std::string>;

Environment get_current_environment();

struct Command {
  std::vector<std::string> arguments;  ///< argv. The first element is looked up on PATH.
  std::filesystem::path directory = ".";
  Environment environment = get_current_environment();
  std::optional<int> passed_descriptor;  ///< Becomes the child's kPassedDescriptor.
  bool inherits_output = false;          ///< Inherit stdout and stderr instead of capturing them.
};

/// The child's descriptor for its bidirectional channel to the parent.
constexpr int kChannelDescriptor = 3;
constexpr int kPassedDescriptor = 4;

struct ProcessExit {
  int status = 0;
  int signal = 0;
  Seconds cpu_time{0};  ///< Includes the children that it waited for.
  Mebibytes peak_memory = 0;
  bool was_oom_killed = false;  ///< Killed by the host's or the container's OOM killer.

  bool succeeded() const { return status == 0 && signal == 0; }
  /// Returns text such as "exited with status 1" or "was terminated by signal 9 (Killed)".
  std::string describe() const;
};

/// The destructor kills the child's whole process group.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Reads pending output and channel data, waiting at most `timeout`. Returns the exit status once
  /// the child has terminated and its buffers are drained, and nullopt before that.
  std::optional<ProcessExit> poll(Milliseconds timeout);

  /// Returns the next complete line received on the channel, if any.
  std::optional<std::string> receive_line();
  void send(std::string_view bytes);

  /// Sends SIGTERM and waits up to 3 s, so that a build tool can terminate its own children.
  void terminate_gracefully();

  pid_t id() const { return id_; }
  Seconds get_elapsed_time() const { return Clock::now() - start_time_; }
  /// Returns stdout and stderr, interleaved. Long output is truncated to its first and last 32 KiB.
  std::string output() const;
  /// Returns the total byte count of the output and the channel.
  size_t bytes_received() const { return bytes_received_; }

  /// Called with each chunk of stdout and stderr.
  ByteSink on_output;

 private:
  bool read_available(Milliseconds timeout);
  void append_output(std::string_view text);
  ProcessExit reap();

  Clock::time_point start_time_ = Clock::now();
  int64_t initial_oom_kill_count_ = count_oom_kills();
  pid_t id_ = -1;
  Descriptor output_pipe_;
  Descriptor channel_;
  std::string output_head_;
  std::string output_tail_;
  bool is_output_truncated_ = false;
  std::string channel_buffer_;
  size_t bytes_received_ = 0;
  std::optional<ProcessExit> exit_;
};

struct CompletedProcess {
  std::optional<ProcessExit> exit;  ///< Empty if the command timed out.
  std::string output;

  bool succeeded() const { return exit && exit->succeeded(); }
};

/// Runs `command` until it exits, or kills it after `timeout`.
CompletedProcess run_command(const Command& command, Seconds timeout, ByteSink on_output = {});

/// Replaces the current process with `command` through exec(). Throws Error on failure.
[[noreturn]] void replace_process(const Command& command);

}  // namespace clinic
