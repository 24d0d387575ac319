#include "storage/segment_filter.hpp"

namespace henge {

SegmentName nameOf(const SegmentId& id) {
  // The parts are joined by underscores, which a version lacks. Partition 0 is left out.
  const auto lastOf = [](std::string_view text) { return text.substr(text.rfind('_') + 1); };
  const std::string_view whole = id.value;
  const auto partition = parseLong(lastOf(whole));
  return {std::string(lastOf(partition ? whole.substr(0, whole.rfind('_')) : whole)), partition.value_or(0)};
}

bool SegmentFilter::matches(const SegmentEntry& segment) const {
  return (!datasource || segment.datasource == *datasource) &&
         (!within || within->intersection(segment.interval) == segment.interval) &&
         (!ids || ids->contains(segment.file.id)) &&
         (!versions || versions->contains(nameOf(segment.file.id).version));
}

std::vector<SegmentEntry> SegmentFilter::select(const std::map<SegmentId, SegmentEntry>& segments) const {
  std::vector<SegmentEntry> selected;
  for (const auto& [id, segment] : segments) {
    if (matches(segment)) {
      selected.push_back(segment);
    }
  }
  return selected;
}

}  // namespace henge
