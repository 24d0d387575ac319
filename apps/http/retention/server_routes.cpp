// Druid's API for historicals: what each serves, its tier, and its load queue.
#include <ranges>

#include "apps/http/retention/inventory.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

struct ServerContents {
  const NodeInfo* node = nullptr;
  std::vector<const SegmentEntry*> segments{};
  std::uint64_t bytes = 0;
};

/// By address.
std::map<std::string, ServerContents> serversIn(const Inventory& inventory) {
  std::map<const NodeInfo*, ServerContents> byNode;
  for (const auto& segment : inventory.served) {
    for (const auto* node : inventory.serversOf(segment)) {
      byNode[node].segments.push_back(&segment);
      byNode[node].bytes += segment.file.bytes;
    }
  }
  std::map<std::string, ServerContents> servers;
  for (const auto* node : inventory.historicals) {
    byNode[node].node = node;
    servers.emplace(node->facts.httpAddress(), std::move(byNode[node]));
  }
  return servers;
}

ServerContents serverInPath(const Call& call, const Inventory& inventory) {
  auto server = serversIn(inventory).extract(call.id);
  if (!server) {
    fail(ErrorKind::NotFound, "No historical [{}] is in contact", excerpt(call.id));
  }
  return std::move(server.mapped());
}

void writeServer(JsonWriter& out, const ServerContents& server, bool inFull) {
  const auto& node = *server.node;
  out.beginObject().key("host").text(node.facts.httpAddress()).key("tier").text(node.tier);
  out.key("type").text("historical").key("priority").integer(0);
  out.key("currSize").count(server.bytes).key("maxSize").count(node.facts.capacityBytes);
  if (inFull) {
    out.key("segments").beginObject();
    for (const auto* segment : server.segments) {
      writeSegment(out.key(segment->file.id.value), *segment);
    }
    out.endObject();
  }
  out.endObject();
}

void writeServers(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const bool inFull = call.parameters.contains("full");
  out.beginArray();
  for (const auto& [address, server] : serversIn(inventory)) {
    inFull || call.parameters.contains("simple") ? writeServer(out, server, inFull) : void(out.text(address));
  }
  out.endArray();
}

void writeOneServer(JsonWriter& out, const Call& call, const Inventory& inventory) {
  writeServer(out, serverInPath(call, inventory), !call.parameters.contains("simple"));
}

void writeServerSegments(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto server = serverInPath(call, inventory);
  out.beginArray();
  for (const auto* segment : server.segments) {
    call.parameters.contains("full") ? writeSegment(out, *segment) : void(out.text(segment->file.id.value));
  }
  out.endArray();
}

void writeServerSegment(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto server = serverInPath(call, inventory);
  const auto found = std::ranges::find_if(
      server.segments, [&](const SegmentEntry* segment) { return segment->file.id.value == call.innerId; });
  if (found == server.segments.end()) {
    fail(ErrorKind::NotFound, "Historical [{}] does not serve segment [{}]", call.id, excerpt(call.innerId));
  }
  writeSegment(out, **found);
}

void writeClusterTiers(JsonWriter& out, const Call& call, const Inventory& inventory) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> sizes;
  for (const auto& [address, server] : serversIn(inventory)) {
    sizes[server.node->tier].first += server.bytes;
    sizes[server.node->tier].second += server.node->facts.capacityBytes;
  }
  const bool isSimple = call.parameters.contains("simple");
  isSimple ? out.beginObject() : out.beginArray();
  for (const auto& [tier, size] : sizes) {
    isSimple ? out.key(tier)
                   .beginObject()
                   .key("currSize")
                   .count(size.first)
                   .key("maxSize")
                   .count(size.second)
                   .endObject()
             : out.text(tier);
  }
  isSimple ? out.endObject() : out.endArray();
}

/// Its datasources, or their bytes and copies by interval.
void writeOneTier(JsonWriter& out, const Call& call, const Inventory& inventory) {
  std::map<std::string, std::map<Interval, std::pair<std::uint64_t, std::uint64_t>>> datasources;
  for (const auto& segment : inventory.served) {
    for (const auto* node : inventory.serversOf(segment)) {
      if (lowerCase(node->tier) == lowerCase(call.id)) {
        auto& [bytes, copies] = datasources[segment.datasource][segment.interval];
        bytes += segment.file.bytes;
        ++copies;
      }
    }
  }
  if (!call.parameters.contains("simple")) {
    out.texts(std::views::keys(datasources));
    return;
  }
  out.beginObject();
  for (const auto& [name, intervals] : datasources) {
    out.key(name).beginObject();
    for (const auto& [interval, sizes] : intervals) {
      out.key(formatInterval(interval)).beginObject().key("size").count(sizes.first);
      out.key("count").count(sizes.second).endObject();
    }
    out.endObject();
  }
  out.endObject();
}

using EntriesById = std::map<SegmentId, const SegmentEntry*>;

/// Of a segment that is not published, or no longer, only the file is known.
void writeQueued(JsonWriter& out, const Call& call, const std::string& name,
                 const std::vector<SegmentFile>& files, const EntriesById& entries) {
  if (call.parameters.contains("simple")) {
    std::uint64_t bytes = 0;
    for (const auto& file : files) {
      bytes += file.bytes;
    }
    out.key(name).count(files.size()).key(name + "Size").count(bytes);
    return;
  }
  out.key(name).beginArray();
  for (const auto& file : files) {
    if (!call.parameters.contains("full")) {
      out.text(file.id.value);
    } else if (entries.contains(file.id)) {
      writeSegment(out, *entries.at(file.id));
    } else {
      out.beginObject().key("size").count(file.bytes).key("identifier").text(file.id.value).endObject();
    }
  }
  out.endArray();
}

void writeLoadQueues(JsonWriter& out, const Call& call, const Inventory& inventory) {
  EntriesById entries;
  for (const auto* segments : {&inventory.served, &inventory.missing}) {
    for (const auto& segment : *segments) {
      entries.emplace(segment.file.id, &segment);
    }
  }
  const LoadQueue none;
  out.beginObject();
  for (const auto* node : inventory.historicals) {
    const auto found = inventory.list.queues.find(node->id);
    const auto& queue = found == inventory.list.queues.end() ? none : found->second;
    out.key(node->facts.httpAddress()).beginObject();
    writeQueued(out, call, "segmentsToLoad", queue.toLoad, entries);
    writeQueued(out, call, "segmentsToDrop", queue.toDrop, entries);
    if (call.parameters.contains("simple")) {
      // Druid's figure for a rate that is not known.
      out.key("expectedLoadTimeMillis").integer(0);
    }
    out.endObject();
  }
  out.endObject();
}

/// The path names a server or a tier, not a datasource.
template <InventoryWriter kWrite>
void getOfCluster(const Call& call, std::string&& /*body*/) {
  sendInventory(call, {{}, true}, kWrite);
}

}  // namespace

std::vector<Route> serverRoutes() {
  return {
      {"GET", "/druid/coordinator/v1/servers", getOfCluster<writeServers>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/servers/*", getOfCluster<writeOneServer>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/servers/*/segments", getOfCluster<writeServerSegments>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/servers/*/segments/*", getOfCluster<writeServerSegment>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/tiers", getOfCluster<writeClusterTiers>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/tiers/*", getOfCluster<writeOneTier>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/loadqueue", getOfCluster<writeLoadQueues>, Need::Monitor}};
}

}  // namespace henge::http
