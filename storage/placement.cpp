#include "storage/placement.hpp"

namespace henge {

Placements placeSegments(std::vector<SegmentFile> segments, std::vector<ServerSpace> servers) {
  // Files that are in place keep their room; of the rest the largest go first, while there is most choice.
  const auto urgency = [&](const SegmentFile& segment) {
    return std::pair(
        std::ranges::any_of(servers, [&](const auto& server) { return server.cached.contains(segment.key); }),
        segment.bytes);
  };
  std::ranges::stable_sort(segments, std::greater(), urgency);

  Placements placements;
  for (const auto& segment : segments) {
    const auto best = std::ranges::max_element(servers, {}, [&](const ServerSpace& server) {
      return std::tuple(server.freeBytes >= segment.bytes, server.cached.contains(segment.key),
                        server.freeBytes);
    });
    if (best != servers.end() && best->freeBytes >= segment.bytes) {
      best->freeBytes -= segment.bytes;
      placements.emplace(segment.id, best->node);
    }
  }
  return placements;
}

}  // namespace henge
