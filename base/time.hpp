// Instants and intervals, at Druid's resolution of a millisecond.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace henge {

using Millis = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Millis>;
using namespace std::chrono_literals;

constexpr std::int64_t toMillis(Timestamp time) {
  return time.time_since_epoch().count();
}

constexpr Timestamp fromMillis(std::int64_t millis) {
  return Timestamp(Millis(millis));
}

/// Rounds towards minus infinity, as calendars do.
constexpr std::int64_t floorDivide(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

/// From `start` up to, but not including, `end`.
struct Interval {
  Timestamp start{};
  Timestamp end{};

  [[nodiscard]] bool empty() const { return start >= end; }
  [[nodiscard]] bool contains(Timestamp time) const { return start <= time && time < end; }
  [[nodiscard]] bool overlaps(const Interval& other) const { return !intersection(other).empty(); }
  [[nodiscard]] Interval intersection(const Interval& other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }

  friend auto operator<=>(const Interval&, const Interval&) = default;
};
HENGE_FIELDS(Interval, start, end)

/// Half of the representable range, as in Druid, so that the difference of two instants never overflows.
inline constexpr Interval kEternity{fromMillis(INT64_MIN / 2), fromMillis(INT64_MAX / 2)};

/// Sorted, non-empty intervals that neither overlap nor touch.
using Intervals = std::vector<Interval>;

Intervals condense(std::vector<Interval> intervals);
Intervals intersect(const Intervals& left, const Intervals& right);
Intervals subtract(const Intervals& from, const Intervals& holes);

/// The smallest interval that holds both.
std::optional<Interval> hull(std::optional<Interval> left, std::optional<Interval> right);

}  // namespace henge
