#include "actors/broker/segment_index.hpp"

#include <bit>

namespace henge {
namespace {

/// Widens no hull, and overlaps nothing.
constexpr Interval kNoTime{kEternity.end, kEternity.start};

bool overlapsAny(const Interval& interval, const Intervals& intervals) {
  const auto next = std::ranges::upper_bound(intervals, interval.start, {}, &Interval::end);
  return next != intervals.end() && next->overlaps(interval);
}

}  // namespace

SegmentIndex::SegmentIndex(std::span<const ServedSegment> segments)
    : segments_(segments), firstLeaf_(std::bit_ceil(segments.size())), hulls_(2 * firstLeaf_, kNoTime) {
  for (std::size_t at = 0; at < segments.size(); ++at) {
    if (const auto& visible = segments[at].visible; !visible.empty()) {
      hulls_[firstLeaf_ + at] = {visible.front().start, visible.back().end};
    }
  }
  for (auto node = firstLeaf_ - 1; node >= kRoot; --node) {
    const auto& left = hulls_[2 * node];
    const auto& right = hulls_[(2 * node) + 1];
    hulls_[node] = {std::min(left.start, right.start), std::max(left.end, right.end)};
  }
}

FoundSegments SegmentIndex::overlapping(const Intervals& intervals) const {
  FoundSegments found;
  collect(kRoot, intervals, found);
  return found;
}

void SegmentIndex::collect(std::size_t node, const Intervals& intervals, FoundSegments& found) const {
  if (!overlapsAny(hulls_[node], intervals)) {
    return;
  }
  if (node < firstLeaf_) {
    collect(2 * node, intervals, found);
    collect((2 * node) + 1, intervals, found);
    return;
  }
  const auto& segment = segments_[node - firstLeaf_];
  if (std::ranges::any_of(segment.visible, [&](const auto& part) { return overlapsAny(part, intervals); })) {
    found.push_back(&segment);
  }
}

}  // namespace henge
