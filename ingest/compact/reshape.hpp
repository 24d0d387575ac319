// Turns stored rows into those that a compaction's settings ask for, a column at a time.
#pragma once

#include "ingest/compact/compact_spec.hpp"
#include "query/filter/filter.hpp"
#include "storage/compaction_groups.hpp"

namespace henge {

/// What the segment's rows become. Throws InvalidInput if the settings do not fit its columns.
RowLayout layoutAfter(const CompactSettings& settings, const SegmentEntry& segment);

/// Throws InvalidInput if the settings name a column that none of the segments has, where that may be a slip.
void checkNamedColumns(const CompactSpec& spec, std::span<const SegmentEntry> segments);

/// Safe to share between threads.
class Reshaper {
 public:
  /// `layout` holds the layoutAfter of each segment that will be given. It and the settings must outlive
  /// this.
  Reshaper(const CompactSettings& settings, const RowLayout& layout, const Granularity& segmentGranularity);

  /// The rows that pass the filter, with all of the layout's columns in its order. Throws InvalidInput for a
  /// value that a dimension's new type cannot hold.
  [[nodiscard]] Table reshape(Table stored, const SegmentEntry& segment) const;

 private:
  [[nodiscard]] ColumnPtr truncatedTimes(const Table& stored) const;
  [[nodiscard]] ColumnPtr dimension(const std::string& name, ValueType type, const Table& stored,
                                    const SegmentEntry& segment) const;
  [[nodiscard]] ColumnPtr metric(const AggregatorSpec& spec, const Table& stored,
                                 const SegmentEntry& segment) const;

  const CompactSettings& settings_;
  const RowLayout& layout_;
  Condition filter_;
  TimeBuckets segments_;
};

}  // namespace henge
