#include "apps/http/retention/inventory.hpp"

namespace henge::http {
namespace {

/// Points into `list` and `nodes`.
Inventory inventoryOf(Segments segments, const SegmentList& list, const std::vector<NodeInfo>& nodes,
                      Timestamp now) {
  Inventory inventory{now, list};
  std::map<NodeId, const NodeInfo*> byId;
  for (const auto& node : nodes) {
    if (node.historical) {
      inventory.historicals.push_back(&node);
      byId.emplace(node.id, &node);
    }
  }
  for (const auto& listed : list.published) {
    for (const auto& server : listed.servers) {
      if (const auto node = byId.find(server); node != byId.end()) {
        inventory.servers[listed.id].push_back(node->second);
      }
    }
  }
  sortSegments(segments);
  for (auto& segment : segments) {
    auto& used = inventory.servers.contains(segment.file.id) ? inventory.served : inventory.missing;
    (segment.unusedSince ? inventory.unused : used).push_back(std::move(segment));
  }
  return inventory;
}

}  // namespace

void sendInventory(const Call& call, FindSegments wanted, InventoryWriter write) {
  const auto askCoordinator = [write](const Call& asked, Segments segments) {
    // Totals of the whole cluster would be wrong without the others.
    if (!asked.caller->rights.has(Privilege::Monitor)) {
      keepReadable(segments, *asked.caller);
    }
    const auto send = [write, segments = std::move(segments)](const Call& listed, SegmentList list) {
      sendWrittenLater(listed, [=, list = std::move(list), nodes = listed.gateway.directory().nodes,
                                now = listed.gateway.services().runtime.clock().now()](JsonWriter& out) {
        write(out, listed, inventoryOf(segments, list, nodes, now));
      });
    };
    asked.gateway.request(asked.gateway.coordinator(), ListSegments{}, asked.unlessFailed(send));
  };
  call.gateway.request(call.gateway.metadata(), std::move(wanted), call.unlessFailed(askCoordinator));
}

std::uint64_t bytesIn(const Segments& segments) {
  std::uint64_t bytes = 0;
  for (const auto& segment : segments) {
    bytes += segment.file.bytes;
  }
  return bytes;
}

bool showsRowsIn(const SegmentEntry& segment, const Interval& interval) {
  return !intersect(segment.visible(), {interval}).empty();
}

void writeWithServers(JsonWriter& out, const SegmentEntry& segment, const Inventory& inventory) {
  writeSegment(out.beginObject().key("metadata"), segment);
  out.key("servers").texts(inventory.serversOf(segment),
                           [](const auto* node) { return node->facts.httpAddress(); });
  out.endObject();
}

}  // namespace henge::http
