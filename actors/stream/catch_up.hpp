// Whether a new peon may still lack rows that the peon before it showed to queries.
#pragma once

#include "base/clock.hpp"
#include "storage/stream_entry.hpp"

namespace henge {

class CatchUp {
 public:
  /// Kafka may be out of reach, or may no longer have the offsets.
  static constexpr Millis kPatience = 15s;

  /// A stream without stored offsets has shown nothing yet.
  explicit CatchUp(const Offsets& stored) : behind_(!stored.empty()) {}

  /// Ends for good once `read` has reached `ends`, or has come no nearer for kPatience.
  /// True at the call that gives up.
  bool update(const Offsets& read, const std::optional<Offsets>& ends, SteadyTime now) {
    if (!behind_) {
      return false;
    }
    const auto missing = ends ? messagesBetween(read, *ends) : INT64_MAX;
    if (!fewestMissing_ || missing < *fewestMissing_) {
      fewestMissing_ = missing;
      lastProgress_ = now;
    }
    behind_ = missing > 0 && now - lastProgress_ < kPatience;
    return !behind_ && missing > 0;
  }

  [[nodiscard]] bool isBehind() const { return behind_; }

 private:
  static std::int64_t messagesBetween(const Offsets& read, const Offsets& ends) {
    std::int64_t messages = 0;
    for (const auto& [partition, end] : ends) {
      messages += std::max<std::int64_t>(0, end.value - read.at(partition).value);
    }
    return messages;
  }

  bool behind_;
  std::optional<std::int64_t> fewestMissing_;
  SteadyTime lastProgress_;
};

}  // namespace henge
