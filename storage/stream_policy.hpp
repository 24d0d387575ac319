// When a stream's peon should persist its rows, and when it should seal them for publishing.
#pragma once

#include "base/time.hpp"

namespace henge {

/// From the supervisor's spec.
struct StreamLimits {
  std::uint64_t rowsInMemory = 0;
  Millis persistPeriod{};
  std::uint64_t rowsPerGeneration = 0;
  Millis generationPeriod{};
};
HENGE_FIELDS(StreamLimits, rowsInMemory, persistPeriod, rowsPerGeneration, generationPeriod)

/// The generation that a peon is filling.
struct OpenGeneration {
  std::uint64_t number = 0;
  std::uint64_t rows = 0;
  std::uint64_t rowsInMemory = 0;
  /// True also if every message was bad, since their offsets still need publishing.
  bool hasRead = false;
  Millis age{};
  Millis sincePersist{};
  /// How many earlier ones are sealed but not yet published.
  std::uint64_t unpublished = 0;
  /// Of its pushes.
  std::uint64_t logBytes = 0;
};
HENGE_FIELDS(OpenGeneration, number, rows, rowsInMemory, hasRead, age, sincePersist, unpublished, logBytes)

/// Bounds the time that replaying a push log takes, however well its events roll up.
inline constexpr std::uint64_t kLogBytesPerGeneration = std::uint64_t{256} << 20U;

enum class StreamAction : std::uint8_t { Continue, Persist, Seal };

/// `flushing` is for when something waits for all that the peon holds.
inline StreamAction nextAction(const OpenGeneration& open, const StreamLimits& limits, bool flushing) {
  const bool due = flushing || open.rows >= limits.rowsPerGeneration || open.age >= limits.generationPeriod ||
                   open.logBytes >= kLogBytesPerGeneration;
  // While publishing lags, one generation grows on disk instead of many small ones queueing.
  if (open.hasRead && due && open.unpublished == 0) {
    return StreamAction::Seal;
  }
  const bool persist = open.rowsInMemory >= limits.rowsInMemory || open.sincePersist >= limits.persistPeriod;
  return open.rowsInMemory > 0 && persist ? StreamAction::Persist : StreamAction::Continue;
}

/// How long time alone takes to change what nextAction says.
inline Millis timeUntilDue(const OpenGeneration& open, const StreamLimits& limits) {
  return std::min(open.hasRead ? limits.generationPeriod - open.age : Millis::max(),
                  open.rowsInMemory > 0 ? limits.persistPeriod - open.sincePersist : Millis::max());
}

}  // namespace henge
