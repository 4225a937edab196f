#include "platform/keyboard.hpp"

#include <poll.h>
#include <unistd.h>

#include "platform/interrupt.hpp"

namespace clinic {

Keyboard::Keyboard() {
  if (termios mode{}; ::tcgetattr(STDIN_FILENO, &mode) == 0) original_mode_ = mode;
}

Keyboard::~Keyboard() {
  if (original_mode_) ::tcsetattr(STDIN_FILENO, TCSANOW, &*original_mode_);
}

std::optional<char> Keyboard::read(Milliseconds timeout) {
  if (original_mode_) {  // Set on every call: a shell resets the mode after Ctrl-Z.
    termios raw_mode = *original_mode_;
    raw_mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    raw_mode.c_cc[VMIN] = 1;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &raw_mode);
  }
  pollfd input{is_at_eof_ ? -1 : STDIN_FILENO, POLLIN};
  const bool ready = ::poll(&input, 1, static_cast<int>(timeout.count())) > 0;
  throw_if_interrupted();
  if (!ready) return std::nullopt;
  char key = 0;
  is_at_eof_ = ::read(STDIN_FILENO, &key, 1) != 1;
  if (key == '\033') ::tcflush(STDIN_FILENO, TCIFLUSH);
  return is_at_eof_ || key == '\033' ? std::nullopt : std::optional(key);
}

}  // namespace clinic
