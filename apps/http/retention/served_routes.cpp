// Druid's API for the datasources and segments that historicals serve.
#include "apps/http/retention/inventory.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

std::map<std::string, Segments> byTier(const Segments& served, const Inventory& inventory) {
  std::map<std::string, Segments> tiers;
  for (const auto& segment : served) {
    tiers[inventory.serverOf(segment).tier].push_back(segment);
  }
  return tiers;
}

void writeSummary(JsonWriter& out, const Segments& served, const Inventory& inventory) {
  const auto writeSizes = [&](const Segments& segments) {
    out.key("size").count(bytesIn(segments)).key("replicatedSize").count(bytesIn(segments));
  };
  out.beginObject().key("tiers").beginObject();
  for (const auto& [tier, segments] : byTier(served, inventory)) {
    out.key(tier).beginObject().key("segmentCount").count(segments.size());
    writeSizes(segments);
    out.endObject();
  }
  out.endObject().key("segments").beginObject().key("count").count(served.size());
  writeSizes(served);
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
  out.beginArray();
  for (const auto& [tier, segments] : byTier(inventory.served, inventory)) {
    out.text(tier);
  }
  out.endArray();
}

}  // namespace

std::vector<Route> servedSegmentRoutes() {
  return {{"GET", "/druid/coordinator/v1/datasources", getServed<writeServedDatasources>},
          {"GET", "/druid/coordinator/v1/datasources/*", getIfServed<writeServedDatasource>},
          {"GET", "/druid/coordinator/v1/datasources/*/segments", getIfServed<writeServedSegments>},
          {"GET", "/druid/coordinator/v1/datasources/*/segments/*", getServed<writeServedSegment>},
          {"GET", "/druid/coordinator/v1/datasources/*/tiers", getServed<writeTiers>}};
}

}  // namespace henge::http
