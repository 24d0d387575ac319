// Which historical serves which segment.
#pragma once

#include <set>

#include "storage/entries.hpp"

namespace henge {

/// Drawn anew each time that a process starts.
using NodeId = Id<struct NodeTag, std::string>;

struct ServerSpace {
  NodeId node;
  std::uint64_t freeBytes = 0;
  /// The keys of the files that it has already.
  std::set<std::string> cached{};
};
HENGE_FIELDS(ServerSpace, node, freeBytes, cached)

using Placements = std::map<SegmentId, NodeId>;

/// Each segment goes to a server that has its file, or else to the one with the most room left. A segment
/// that fits nowhere is left out.
Placements placeSegments(std::vector<SegmentFile> segments, std::vector<ServerSpace> servers);

}  // namespace henge
