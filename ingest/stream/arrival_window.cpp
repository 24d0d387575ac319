#include "ingest/stream/arrival_window.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"

namespace henge {
namespace {

/// Unlike other periods it may be zero.
std::optional<Millis> readLeeway(const JsonField& field) {
  if (!field.present()) {
    return std::nullopt;
  }
  const auto length = field.parsed(parsePeriod).meanLength();
  if (length < 0ms) {
    field.reject("must not be negative");
  }
  return length;
}

}  // namespace

Interval ArrivalWindow::timesTaken(Timestamp earliest, Timestamp latest, const Granularity& segments) const {
  Interval times{late ? earliest - *late : notBefore.value_or(kEternity.start),
                 early ? latest + *early + 1ms : kEternity.end};
  if (inBuckets) {
    const TimeBuckets buckets(segments);
    times = times.intersection(
        {buckets.bucketOf(earliest - *inBuckets).start, buckets.bucketOf(latest + *inBuckets).end});
  }
  return times;
}

ArrivalWindow readArrivalWindow(const JsonField& ioConfig, Millis taskDuration) {
  ArrivalWindow window{.late = readLeeway(ioConfig["lateMessageRejectionPeriod"]),
                       .early = readLeeway(ioConfig["earlyMessageRejectionPeriod"]),
                       .inBuckets = readLeeway(ioConfig["windowPeriod"])};
  if (const auto start = ioConfig["lateMessageRejectionStartDateTime"]; start.present()) {
    if (window.late) {
      start.reject("cannot go with lateMessageRejectionPeriod; give only one of them");
    }
    window.notBefore = readTime(start);
  }
  // Druid counts it from the end of the task.
  if (window.early) {
    *window.early += taskDuration;
  }
  return window;
}

}  // namespace henge
