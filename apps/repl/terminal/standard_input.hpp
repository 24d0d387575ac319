// Reads standard input so that a signal can end the wait.
#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"

namespace henge::repl {

inline bool hasInputWithin(int millis) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, millis) > 0;
}

/// Gives none only at the end. Throws Cancelled. Calls `whileWaiting` many times a second.
inline std::size_t readInput(
    std::span<char> buffer, const std::stop_token& cancellation,
    const std::function<void()>& whileWaiting = [] {}) {
  constexpr int kPollMillis = 50;
  for (bool isReady = false; !isReady;) {
    whileWaiting();
    isReady = hasInputWithin(kPollMillis);
    if (cancellation.stop_requested()) {
      fail(ErrorKind::Cancelled, "Cancelled");
    }
  }
  return std::max<ssize_t>(read(STDIN_FILENO, buffer.data(), buffer.size()), 0);
}

}  // namespace henge::repl
