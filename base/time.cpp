#include "base/time.hpp"

#include <algorithm>

namespace henge {

Intervals condense(std::vector<Interval> intervals) {
  std::erase_if(intervals, [](const Interval& interval) { return interval.empty(); });
  std::ranges::sort(intervals);
  Intervals condensed;
  for (const auto& interval : intervals) {
    if (!condensed.empty() && interval.start <= condensed.back().end) {
      condensed.back().end = std::max(condensed.back().end, interval.end);
    } else {
      condensed.push_back(interval);
    }
  }
  return condensed;
}

Intervals intersect(const Intervals& left, const Intervals& right) {
  Intervals common;
  auto one = left.begin();
  auto other = right.begin();
  while (one != left.end() && other != right.end()) {
    if (one->overlaps(*other)) {
      common.push_back(one->intersection(*other));
    }
    ++(one->end < other->end ? one : other);
  }
  return common;
}

Intervals subtract(const Intervals& from, const Intervals& holes) {
  Intervals between;
  auto start = Timestamp::min();
  for (const auto& hole : holes) {
    between.push_back({start, hole.start});
    start = hole.end;
  }
  between.push_back({start, Timestamp::max()});
  return intersect(from, between);
}

std::optional<Interval> hull(std::optional<Interval> left, std::optional<Interval> right) {
  if (!left || !right) {
    return left ? left : right;
  }
  return Interval{std::min(left->start, right->start), std::max(left->end, right->end)};
}

}  // namespace henge
