// Druid's API for the served segments by their intervals.
#include "apps/http/retention/inventory.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

/// All of them if the path has no interval.
Segments servedWithin(const std::string& interval, const Inventory& inventory) {
  const SegmentFilter filter{.within =
                                 interval.empty() ? std::nullopt : std::optional(parseUrlInterval(interval))};
  Segments within;
  std::ranges::copy_if(inventory.served, std::back_inserter(within),
                       [&](const SegmentEntry& segment) { return filter.matches(segment); });
  return within;
}

/// Latest first.
std::map<Interval, Segments, std::greater<>> byInterval(const Segments& segments) {
  std::map<Interval, Segments, std::greater<>> grouped;
  for (const auto& segment : segments) {
    grouped[segment.interval].push_back(segment);
  }
  return grouped;
}

template <class Write>
void writeEachInterval(JsonWriter& out, const Segments& segments, const Write& write) {
  out.beginObject();
  for (const auto& [interval, own] : byInterval(segments)) {
    write(out.key(formatInterval(interval)), own);
  }
  out.endObject();
}

void writeSizeAndCount(JsonWriter& out, const Segments& segments) {
  out.beginObject();
  if (!segments.empty()) {
    out.key("size").count(bytesIn(segments)).key("count").count(segments.size());
  }
  out.endObject();
}

void writeSizesByDatasource(JsonWriter& out, const Segments& segments) {
  out.beginObject();
  for (const auto& [name, own] : byDatasource(segments)) {
    writeSizeAndCount(out.key(name), own);
  }
  out.endObject();
}

void writeClusterIntervals(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto within = servedWithin(call.id, inventory);
  if (call.id.empty() || call.parameters.contains("full")) {
    writeEachInterval(out, within, writeSizesByDatasource);
  } else if (call.parameters.contains("simple")) {
    writeEachInterval(out, within, writeSizeAndCount);
  } else {
    writeSizeAndCount(out, within);
  }
}

void getClusterIntervals(const Call& call, std::string&& /*body*/) {
  sendInventory(call, {{}, true}, writeClusterIntervals);
}

void writeDatasourceIntervals(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto within = servedWithin(call.innerId, inventory);
  if (call.parameters.contains("full")) {
    writeEachInterval(out, within, [&](JsonWriter& member, const Segments& segments) {
      member.beginObject();
      for (const auto& segment : segments) {
        writeWithServers(member.key(segment.file.id.value), segment, inventory);
      }
      member.endObject();
    });
  } else if (call.parameters.contains("simple")) {
    writeEachInterval(out, within, writeSizeAndCount);
  } else if (!call.innerId.empty()) {
    writeSegments(out, within, false);
  } else {
    out.texts(byInterval(within), [](const auto& entry) { return formatInterval(entry.first); });
  }
}

void writeServerView(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto interval = parseUrlInterval(call.innerId);
  out.beginArray();
  for (const auto& segment : inventory.served) {
    if (showsRowsIn(segment, interval)) {
      writeSegment(out.beginObject().key("segment"), segment);
      out.key("servers").beginArray();
      for (const auto* node : inventory.serversOf(segment)) {
        const auto capacity = node->facts.capacityBytes;
        const auto address = node->facts.httpAddress();
        out.beginObject().key("name").text(address);
        out.key("host").value(node->facts.isHttps ? Value() : Value(address));
        out.key("hostAndTlsPort").value(node->facts.isHttps ? Value(address) : Value());
        out.key("maxSize").count(capacity).key("storageSize").count(capacity);
        out.key("type")
            .text("historical")
            .key("tier")
            .text(node->tier)
            .key("priority")
            .integer(0)
            .endObject();
      }
      out.endArray().endObject();
    }
  }
  out.endArray();
}

}  // namespace

std::vector<Route> intervalRoutes() {
  return {{"GET", "/druid/coordinator/v1/intervals", getClusterIntervals, Need::Monitor},
          {"GET", "/druid/coordinator/v1/intervals/*", getClusterIntervals, Need::Monitor},
          {"GET", "/druid/coordinator/v1/datasources/*/intervals", getIfServed<writeDatasourceIntervals>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/datasources/*/intervals/*", getIfServed<writeDatasourceIntervals>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/datasources/*/intervals/*/serverview", getServed<writeServerView>,
           Need::ReadDatasource}};
}

}  // namespace henge::http
