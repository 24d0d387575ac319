#include "base/granularity.hpp"

namespace henge {

TimeBuckets::TimeBuckets(const Granularity& granularity) : zone_(TimeZone::named(granularity.timeZone)) {
  if (!granularity.period) {
    return;
  }
  period_ = *granularity.period;
  length_ = period_.meanLength();
  // Only a plain week starts on Monday; P2W and P7D count from Thursday 1970-01-01, as in Druid.
  const LocalTime localOrigin(period_ == Period{.weeks = 1} ? -3 * kDay : 0ms);
  origin_ = granularity.origin.value_or(zone_.toInstant(localOrigin));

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
  const auto origin = rule_ == Rule::Fixed ? origin_ : Timestamp(-zone_.offsetAt(time));
  const auto start = origin + floorDivide((time - origin).count(), length_.count()) * length_;
  return {start, start + length_};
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
