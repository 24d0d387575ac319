#include "apps/http/retention/segment_calls.hpp"

namespace henge::http {

SegmentFilter segmentsInPath(const Call& call) {
  return {call.id.empty() ? std::nullopt : std::optional(call.id)};
}

void keepReadable(Segments& segments, const Caller& caller) {
  std::erase_if(segments, [&](const SegmentEntry& segment) { return !caller.mayRead(segment.datasource); });
}

void sortSegments(Segments& segments) {
  std::ranges::sort(segments, {}, [](const SegmentEntry& segment) {
    auto [version, partition] = nameOf(segment.file.id);
    return std::tuple(std::string_view(segment.datasource), segment.interval, std::move(version), partition);
  });
}

}  // namespace henge::http
