// Turns SIGINT and SIGTERM into cancellation, so that a command can tidy up. One may live at a time.
#pragma once

#include <memory>
#include <stop_token>

namespace henge::client {

class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Stops at the next signal. One more signal before rearm() ends the process.
  [[nodiscard]] std::stop_token token() const;

  /// The signal that stopped the token, or zero.
  [[nodiscard]] int signal() const;

  /// Forgets a SIGINT, and begins a new token. SIGTERM stands.
  void rearm();

 private:
  struct Listener;

  std::unique_ptr<Listener> listener_;
};

}  // namespace henge::client
