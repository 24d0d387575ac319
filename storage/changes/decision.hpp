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
      segment.stream = origin;
      record.segments.push_back(std::move(segment));
    }
  }
};

}  // namespace henge
