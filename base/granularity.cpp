#include "base/granularity.hpp"

#include "base/error.hpp"

namespace henge {
namespace {

Interval evenBucketOf(Timestamp time, Timestamp origin, Millis length) {
  const auto start = origin + floorDivide((time - origin).count(), length.count()) * length;
  return {start, start + length};
}

/// The first instant of the new offset. The zone's offset changes once between the two.
Timestamp clockChangeBetween(Timestamp before, Timestamp after, const TimeZone& zone) {
  const auto oldOffset = zone.offsetAt(before);
  while (after - before > 1ms) {
    const auto middle = before + (after - before) / 2;
    (zone.offsetAt(middle) == oldOffset ? before : after) = middle;
  }
  return after;
}

/// Where clocks move by part of a bucket, as on Lord Howe Island, the change cuts it so that none overlap.
Interval wallClockBucketOf(Timestamp time, const TimeZone& zone, Millis length) {
  const auto offset = zone.offsetAt(time);
  auto bucket = evenBucketOf(time, Timestamp(-offset), length);
  if (zone.offsetAt(bucket.start) != offset) {
    bucket.start = clockChangeBetween(bucket.start, time, zone);
  }
  if (zone.offsetAt(bucket.end - 1ms) != offset) {
    bucket.end = clockChangeBetween(time, bucket.end - 1ms, zone);
  }
  return bucket;
}

}  // namespace

TimeBuckets::TimeBuckets(const Granularity& granularity) : zone_(TimeZone::named(granularity.timeZone)) {
  if (!granularity.period) {
    return;
  }
  period_ = *granularity.period;
  length_ = period_.meanLength();
  // Only a plain week starts on Monday; P2W and P7D count from Thursday 1970-01-01, as in Druid.
  const LocalTime localOrigin(period_ == Period{.weeks = 1} ? -3 * kDay : 0ms);
  origin_ = granularity.origin.value_or(zone_.toInstant(localOrigin));

  // From there, the distance to any time and a period more still fit 64 bits.
  if (origin_ < fromMillis(INT64_MIN / 4) || origin_ > fromMillis(INT64_MAX / 4)) {
    fail(ErrorKind::InvalidInput, "The origin of a granularity must lie within 73 million years of 1970");
  }
  const bool isExact = length_ == period_.exact;
  if (isExact && !zone_.isFixed() && !granularity.origin && (length_ == 1h || length_ == 1min)) {
    rule_ = Rule::WallClock;
  } else if (isExact || (period_.months == 0 && zone_.isFixed())) {
    rule_ = Rule::Fixed;
  } else {
    rule_ = Rule::Calendar;
  }
}

Interval TimeBuckets::bucketOf(Timestamp time) const {
  if (rule_ == Rule::All) {
    return kEternity;
  }
  if (rule_ == Rule::Calendar) {
    return calendarBucketOf(time);
  }
  return rule_ == Rule::Fixed ? evenBucketOf(time, origin_, length_)
                              : wallClockBucketOf(time, zone_, length_);
}

Interval TimeBuckets::calendarBucketOf(Timestamp time) const {
  const auto boundary = [&](std::int64_t number) { return period_.addTo(origin_, number, zone_); };
  auto number = floorDivide((time - origin_).count(), length_.count());
  while (boundary(number) > time) {
    --number;
  }
  while (boundary(number + 1) <= time) {
    ++number;
  }
  return {boundary(number), boundary(number + 1)};
}

}  // namespace henge
