// Reads single key presses from standard input, without line buffering.
#pragma once

#include <termios.h>

#include <optional>

#include "platform/units.hpp"

namespace clinic {

/// The destructor restores the original terminal mode.
class Keyboard {
 public:
  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

  /// Returns the next key. Returns nullopt after `timeout`, at end of input, or for an escape
  /// sequence such as an arrow key.
  std::optional<char> read(Milliseconds timeout);

 private:
  std::optional<termios> original_mode_;  ///< Empty if standard input is not a terminal.
  bool is_at_eof_ = false;
};

}  // namespace clinic
