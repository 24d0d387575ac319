// How time is cut into buckets, for segments, rollup and queries.
#pragma once

#include <optional>
#include <string>

#include "base/calendar.hpp"

namespace henge {

/// The description, which travels in plans. The default is Druid's `all`: one bucket.
struct Granularity {
  std::optional<Period> period{};
  std::optional<Timestamp> origin{};
  std::string timeZone = "UTC";

  static Granularity every(Millis length) { return {.period = Period{.exact = length}}; }

  [[nodiscard]] bool isAll() const { return !period; }
  [[nodiscard]] Millis meanLength() const { return period ? period->meanLength() : Millis::max(); }

  friend bool operator==(const Granularity&, const Granularity&) = default;
};
HENGE_FIELDS(Granularity, period, origin, timeZone)

/// A granularity's arithmetic. Immutable, so safe to share between threads.
class TimeBuckets {
 public:
  explicit TimeBuckets(const Granularity& granularity);

  [[nodiscard]] Interval bucketOf(Timestamp time) const;
  [[nodiscard]] const TimeZone& zone() const { return zone_; }

 private:
  enum class Rule : std::uint8_t {
    All,
    Fixed,      ///< Every bucket has the same length.
    WallClock,  ///< Whole hours or minutes of a zone whose offset changes.
    Calendar,
  };

  [[nodiscard]] Interval calendarBucketOf(Timestamp time) const;

  Rule rule_ = Rule::All;
  TimeZone zone_;
  Period period_;
  Millis length_{1};
  Timestamp origin_;
};

/// Remembers the last bucket, which makes runs of nearby times cheap. One per thread.
class BucketCursor {
 public:
  explicit BucketCursor(const TimeBuckets& buckets) : buckets_(&buckets) {}

  const Interval& bucketOf(Timestamp time) {
    if (!last_.contains(time)) {
      last_ = buckets_->bucketOf(time);
    }
    return last_;
  }

 private:
  const TimeBuckets* buckets_;
  Interval last_;
};

}  // namespace henge
