// Druid's API for the datasources and segments that historicals serve.
#include <ranges>

#include "apps/http/retention/inventory.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

struct TierSizes {
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;
  /// Of all copies.
  std::uint64_t replicatedBytes = 0;
};

std::map<std::string, TierSizes> byTier(const Segments& served, const Inventory& inventory) {
  std::map<std::string, TierSizes> tiers;
  for (const auto& segment : served) {
    std::set<std::string_view> counted;
    for (const auto* node : inventory.serversOf(segment)) {
      auto& sizes = tiers[node->tier];
      sizes.replicatedBytes += segment.file.bytes;
      if (counted.insert(node->tier).second) {
        ++sizes.segments;
        sizes.bytes += segment.file.bytes;
      }
    }
  }
  return tiers;
}

void writeSummary(JsonWriter& out, const Segments& served, const Inventory& inventory) {
  std::uint64_t replicatedBytes = 0;
  out.beginObject().key("tiers").beginObject();
  for (const auto& [tier, sizes] : byTier(served, inventory)) {
    out.key(tier).beginObject().key("segmentCount").count(sizes.segments).key("size").count(sizes.bytes);
    out.key("replicatedSize").count(sizes.replicatedBytes).endObject();
    replicatedBytes += sizes.replicatedBytes;
  }
  out.endObject().key("segments").beginObject().key("count").count(served.size());
  out.key("size").count(bytesIn(served)).key("replicatedSize").count(replicatedBytes);
  const auto last =
      std::ranges::max_element(served, {}, [](const auto& segment) { return segment.interval.end; });
  out.key("minTime").text(formatTime(served.front().interval.start));
  out.key("maxTime").text(formatTime(last->interval.end)).endObject().endObject();
}

void writeServedDatasources(JsonWriter& out, const Call& call, const Inventory& inventory) {
  if (call.parameters.contains("full") || !call.parameters.contains("simple")) {
    writeDatasources(out, inventory.served, call.parameters.contains("full"));
    return;
  }
  out.beginArray();
  for (const auto& [name, served] : byDatasource(inventory.served)) {
    writeSummary(out.beginObject().key("name").text(name).key("properties"), served, inventory);
    out.endObject();
  }
  out.endArray();
}

void writeServedDatasource(JsonWriter& out, const Call& call, const Inventory& inventory) {
  call.parameters.contains("full") ? writeDatasource(out, call.id, inventory.served)
                                   : writeSummary(out, inventory.served, inventory);
}

void writeServedSegments(JsonWriter& out, const Call& call, const Inventory& inventory) {
  writeSegments(out, inventory.served, call.parameters.contains("full"));
}

void writeServedSegment(JsonWriter& out, const Call& call, const Inventory& inventory) {
  for (const auto& segment : inventory.served) {
    if (segment.file.id.value == call.innerId) {
      writeWithServers(out, segment, inventory);
    }
  }
}

void writeTiers(JsonWriter& out, const Call& /*call*/, const Inventory& inventory) {
  const auto tiers = byTier(inventory.served, inventory);
  out.texts(std::views::keys(tiers));
}

}  // namespace

std::vector<Route> servedSegmentRoutes() {
  return {{"GET", "/druid/coordinator/v1/datasources", getServed<writeServedDatasources>, Need::QueryToken},
          {"GET", "/druid/coordinator/v1/datasources/*", getIfServed<writeServedDatasource>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/datasources/*/segments", getIfServed<writeServedSegments>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/datasources/*/segments/*", getServed<writeServedSegment>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/datasources/*/tiers", getServed<writeTiers>, Need::ReadDatasource}};
}

}  // namespace henge::http
