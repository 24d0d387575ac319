// Which event times a stream takes, given when the events arrived.
#pragma once

#include "base/granularity.hpp"
#include "base/json_reader.hpp"

namespace henge {

struct ArrivalWindow {
  std::optional<Timestamp> notBefore{};
  std::optional<Millis> late{};
  std::optional<Millis> early{};
  /// Tranquility's windowPeriod, which reaches out to the edges of segment buckets.
  std::optional<Millis> inBuckets{};

  /// For events that arrived at some moment from `earliest` to `latest`.
  [[nodiscard]] Interval timesTaken(Timestamp earliest, Timestamp latest, const Granularity& segments) const;
};

ArrivalWindow readArrivalWindow(const JsonField& ioConfig, Millis taskDuration);

}  // namespace henge
