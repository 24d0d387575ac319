// Which stored rows are compacted together: those of one time chunk whose columns agree.
#pragma once

#include "storage/entries.hpp"

namespace henge {

struct TimeChunk {
  Interval interval;
  /// Those with a visible part in the interval, in the order given.
  std::vector<const SegmentEntry*> segments{};
};

/// Earliest first, and none overlaps another. With a granularity each is of whole buckets, and a segment may
/// be in several. Without, each is the union of some segments' intervals that overlap.
std::vector<TimeChunk> timeChunksOf(std::span<const SegmentEntry* const> segments,
                                    const std::optional<Granularity>& granularity);

/// The time that whole buckets take to cover the interval. An endless side stays as it is.
Interval widenToBuckets(const Interval& interval, const Granularity& granularity);

/// Whether the stored values of the two can be merged into one column.
bool areCombinable(const AggregatorSpec& left, const AggregatorSpec& right);

/// What rows hold beside their time.
struct RowLayout {
  std::vector<std::pair<std::string, ValueType>> dimensions{};
  RollupSpec rollup{};

  static RowLayout of(const SegmentEntry& segment);
};

/// Segments whose rows can share segments: no name has two types or aggregators among them, so no value
/// changes.
struct SegmentFamily {
  RowLayout layout;
  /// In the order given.
  std::vector<const SegmentEntry*> segments{};
};

/// What happens to segments that differ in whether they roll up, or in their query granularity.
enum class Rollups : std::uint8_t { Join, KeepApart };

std::vector<SegmentFamily> familiesOf(std::span<const SegmentEntry* const> segments,
                                      const std::function<RowLayout(const SegmentEntry&)>& layoutOf,
                                      Rollups rollups);

}  // namespace henge
