// How a task waits for storage to work again, so that what it has done so far is not lost.
#pragma once

#include "base/log.hpp"
#include "base/long_wait.hpp"
#include "base/work_context.hpp"

namespace henge {

/// How long work waits for deep storage to come back, or for room on a disk, before it fails.
inline constexpr Millis kOutagePatience = std::chrono::minutes(15);

struct OutageWait {
  static constexpr Millis kFirstPause{100};
  static constexpr Millis kLongestPause{5000};

  /// Calls again for as long as the error `isOutage`.
  template <class Call, class IsOutage>
  auto keepTrying(std::string_view awaited, IsOutage isOutage, Call call) const {
    const auto start = work.clock.steady();
    for (auto pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
      try {
        return call();
      } catch (const Error& error) {
        if (!isOutage(error) || work.clock.steady() - start >= patience) {
          throw;
        }
        if (pause == kFirstPause) {
          auto line = fmt::format("Waiting for {}: {}", awaited, error.what());
          log::warning("{}", line);
          note(std::move(line));
        }
      }
      sleepUnlessStopped(pause, work.cancellation);
      work.throwIfStopped();
    }
  }

  /// Cancels the waiting.
  WorkContext work;
  /// Gets a line for the user when a call begins to wait, on any thread.
  std::function<void(std::string)> note;
  Millis patience = kOutagePatience;
};

}  // namespace henge
