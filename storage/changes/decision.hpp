// A record in the making.
#pragma once

#include "storage/catalog.hpp"

namespace henge {

struct Decision {
  const Catalog& catalog;
  Timestamp now;
  Record record{{catalog.position.value + 1}, catalog.lastVersion};

  /// The time, unless the clock has gone back or stood still.
  Version issueVersion() {
    record.lastVersion = {std::max(now, record.lastVersion.value + 1ms)};
    return record.lastVersion;
  }

  void publish(const std::vector<SegmentEntry>& segments, const std::optional<StreamOrigin>& origin) {
    for (auto segment : segments) {
      segment.published = record.position;
      segment.created = now;
      segment.stream = origin;
      record.segments.push_back(std::move(segment));
    }
  }

  /// For good. A segment whose rows are then all hidden leaves the catalog, and its file is collected.
  void hide(const SegmentEntry& segment, const Intervals& intervals) {
    if (auto hidden = intersect(segment.visible(), intervals); !hidden.empty()) {
      hidden.insert(hidden.end(), segment.hidden.begin(), segment.hidden.end());
      hidden = condense(std::move(hidden));
      const bool keepsRows = !subtract({segment.rowTimes.value_or(segment.interval)}, hidden).empty();
      record.segments.emplace_back(segment).hidden = keepsRows ? hidden : Intervals{segment.interval};
    }
  }

  /// Unused segments are hidden too, so that marking them used cannot bring replaced rows back.
  void hideReplaced(const TaskEntry& task, const Intervals& replaced) {
    for (const auto* segments : {&catalog.segments, &catalog.unused}) {
      for (const auto& [id, segment] : *segments) {
        if (segment.datasource == task.datasource && task.comesAfter(segment)) {
          hide(segment, replaced);
        }
      }
    }
  }
};

}  // namespace henge
