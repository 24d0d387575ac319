// The catalog's segments, each with the historicals that serve it: what most of Druid's listings are made of.
#pragma once

#include "apps/http/retention/segment_calls.hpp"

namespace henge::http {

/// Each list is in the order of sortSegments().
struct Inventory {
  Timestamp now;
  const SegmentList& list;
  std::vector<const NodeInfo*> historicals{};
  Segments served{};
  /// Used, and yet to be loaded.
  Segments missing{};
  Segments unused{};
  /// Of the served.
  std::map<SegmentId, std::vector<const NodeInfo*>> servers{};

  [[nodiscard]] const std::vector<const NodeInfo*>& serversOf(const SegmentEntry& segment) const {
    return servers.at(segment.file.id);
  }
};

using InventoryWriter = void (*)(JsonWriter& out, const Call& call, const Inventory& inventory);

void sendInventory(const Call& call, FindSegments wanted, InventoryWriter write);

template <InventoryWriter kWrite>
void getServed(const Call& call, std::string&& /*body*/) {
  sendInventory(call, {segmentsInPath(call), true}, kWrite);
}

/// As in Druid, there is no content for a datasource of which nothing is served.
template <InventoryWriter kWrite>
void getIfServed(const Call& call, std::string&& /*body*/) {
  sendInventory(call, {segmentsInPath(call), true},
                [](JsonWriter& out, const Call& asked, const Inventory& inventory) {
                  if (!inventory.served.empty()) {
                    kWrite(out, asked, inventory);
                  }
                });
}

std::uint64_t bytesIn(const Segments& segments);
bool showsRowsIn(const SegmentEntry& segment, const Interval& interval);
void writeWithServers(JsonWriter& out, const SegmentEntry& segment, const Inventory& inventory);

}  // namespace henge::http
