// Finds the segments that have visible rows in some intervals, in time that grows with their number and only
// with the logarithm of the total. Immutable.
#pragma once

#include <span>

#include "messages/coordinator.hpp"

namespace henge {

using FoundSegments = std::vector<const ServedSegment*>;

class SegmentIndex {
 public:
  /// The segments must outlive it. It is quick if they are about in order of time, and right in any order.
  explicit SegmentIndex(std::span<const ServedSegment> segments);

  /// In the order in which they were given.
  [[nodiscard]] FoundSegments overlapping(const Intervals& intervals) const;
  /// Where the visible rows end; the start of time if there are none.
  [[nodiscard]] Timestamp latest() const { return hulls_[kRoot].end; }

 private:
  static constexpr std::size_t kRoot = 1;

  void collect(std::size_t node, const Intervals& intervals, FoundSegments& found) const;

  std::span<const ServedSegment> segments_;
  std::size_t firstLeaf_;
  /// A binary tree over the segments, with the children of n at 2n and 2n + 1. A very long segment widens
  /// only the nodes above it, whereas in a sorted list every search would have to begin at it.
  std::vector<Interval> hulls_;
};

}  // namespace henge
