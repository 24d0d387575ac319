#include "storage/retention/filter_json.hpp"

#include "base/iso_time.hpp"

namespace henge {

SegmentFilter readIntervalFilter(const std::string& datasource, const JsonField& root) {
  SegmentFilter filter{datasource, root["interval"].parsed(parseInterval)};
  if (root["versions"].present()) {
    filter.versions.emplace();
    for (const auto& version : root["versions"].texts()) {
      const auto time = tryParseTime(version);
      filter.versions->insert(time ? formatTime(*time) : version);
    }
  }
  return filter;
}

SegmentFilter readSegmentFilter(const std::string& datasource, const JsonField& root) {
  std::set<SegmentId> ids;
  for (auto& id : root["segmentIds"].texts()) {
    ids.insert({std::move(id)});
  }
  if (root["interval"].present() != ids.empty()) {
    fail(ErrorKind::InvalidInput, "Give either [interval] or [segmentIds], and not both");
  }
  if (ids.empty()) {
    return readIntervalFilter(datasource, root);
  }
  if (!root["versions"].items().empty()) {
    root["versions"].reject("goes with [interval], not with [segmentIds]");
  }
  return {.datasource = datasource, .ids = std::move(ids)};
}

}  // namespace henge
