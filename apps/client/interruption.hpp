// Turns SIGINT, SIGTERM and SIGHUP into cancellation, so that a command can tidy up. One may live at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>

namespace henge::client {

class Interruption {
 public:
  /// What a SIGINT does that comes after another, before rearm().
  enum class Repeat : std::uint8_t { EndsProcess, IsIgnored };

  explicit Interruption(Repeat repeat = Repeat::EndsProcess);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Stops at the next signal. A second SIGTERM ends the process.
  [[nodiscard]] std::stop_token token() const;

  /// The signal that stopped the token, or zero.
  [[nodiscard]] int signal() const;

  /// Forgets a SIGINT, and begins a new token. The others stand.
  void rearm();

 private:
  struct Listener;

  std::unique_ptr<Listener> listener_;
};

}  // namespace henge::client
