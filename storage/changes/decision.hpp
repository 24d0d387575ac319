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

  /// For good. A segment that is then wholly hidden leaves the catalog, and its file is collected.
  void hide(const SegmentEntry& segment, const Intervals& intervals) {
    if (auto hidden = intersect(segment.visible(), intervals); !hidden.empty()) {
      hidden.insert(hidden.end(), segment.hidden.begin(), segment.hidden.end());
      record.segments.emplace_back(segment).hidden = condense(std::move(hidden));
    }
  }

  /// Unused segments are hidden too, so that marking them used cannot bring replaced rows back.
  void hideReplaced(const std::string& datasource, const Intervals& replaced, Position publishedBy) {
    for (const auto* segments : {&catalog.segments, &catalog.unused}) {
      for (const auto& [id, segment] : *segments) {
        if (segment.datasource == datasource && segment.published <= publishedBy) {
          hide(segment, replaced);
        }
      }
    }
  }
};

}  // namespace henge
