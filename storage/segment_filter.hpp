// How Druid's API names segments: by what their ids say.
#pragma once

#include "storage/entries.hpp"

namespace henge {

/// The end of an id, after the datasource and the interval.
struct SegmentName {
  std::string version;
  std::int64_t partition = 0;
};

SegmentName nameOf(const SegmentId& id);

/// A segment matches if it meets all that is set.
struct SegmentFilter {
  std::optional<std::string> datasource{};
  /// Its whole interval must lie in here.
  std::optional<Interval> within{};
  std::optional<std::set<SegmentId>> ids{};
  std::optional<std::set<std::string>> versions{};

  [[nodiscard]] bool matches(const SegmentEntry& segment) const;
  [[nodiscard]] std::vector<SegmentEntry> select(const std::map<SegmentId, SegmentEntry>& segments) const;
};
HENGE_FIELDS(SegmentFilter, datasource, within, ids, versions)

}  // namespace henge
