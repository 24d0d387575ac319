// Druid's API for how much of what is used has been loaded.
#include "apps/http/retention/inventory.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

/// What a datasource's load status covers unless the request says, as in Druid.
constexpr Millis kLoadStatusSpan = 14 * kDay;

struct LoadCounts {
  std::size_t served = 0;
  std::size_t missing = 0;
};

std::map<std::string, LoadCounts> loadCountsIn(const Inventory& inventory, const Interval& interval) {
  std::map<std::string, LoadCounts> counts;
  for (const auto* segments : {&inventory.served, &inventory.missing}) {
    for (const auto& segment : *segments) {
      if (showsRowsIn(segment, interval)) {
        auto& own = counts[segment.datasource];
        ++(segments == &inventory.served ? own.served : own.missing);
      }
    }
  }
  return counts;
}

/// By tier, then datasource.
using MissingReplicas = std::map<std::string, std::map<std::string, std::uint64_t>>;

/// With `asFarAsPossible`, a tier is held to no more replicas than it has historicals.
MissingReplicas missingReplicasIn(const Inventory& inventory, const Interval& interval,
                                  bool asFarAsPossible) {
  std::map<std::string, std::uint64_t> nodesByTier;
  for (const auto* node : inventory.historicals) {
    ++nodesByTier[node->tier];
  }
  MissingReplicas missing;
  const auto add = [&](const SegmentEntry& segment, const Replication& replication) {
    const auto servers = inventory.servers.find(segment.file.id);
    for (const auto& [tier, asked] : replication.isBroadcast ? nodesByTier : replication.byTier) {
      const auto possible = nodesByTier.contains(tier) ? nodesByTier.at(tier) : 0;
      const auto due = asFarAsPossible ? std::min(asked, possible) : asked;
      const std::uint64_t served =
          servers == inventory.servers.end() ? 0 : std::ranges::count(servers->second, tier, &NodeInfo::tier);
      missing[tier][segment.datasource] += due - std::min(due, served);
    }
  };
  const auto& published = inventory.list.published;
  for (const auto* segments : {&inventory.served, &inventory.missing}) {
    for (const auto& segment : *segments) {
      const auto listed = std::ranges::lower_bound(published, segment.file.id, {}, &ListedSegment::id);
      if (listed != published.end() && listed->id == segment.file.id && showsRowsIn(segment, interval)) {
        add(segment, inventory.list.replications.at(listed->replication));
      }
    }
  }
  return missing;
}

void writeMissingReplicas(JsonWriter& out, const MissingReplicas& missing) {
  out.beginObject();
  for (const auto& [tier, datasources] : missing) {
    out.key(tier).beginObject();
    for (const auto& [name, replicas] : datasources) {
      out.key(name).count(replicas);
    }
    out.endObject();
  }
  out.endObject();
}

void writeLoadStatus(JsonWriter& out, const Call& call, const Inventory& inventory,
                     const Interval& interval) {
  const bool isSimple = call.parameters.contains("simple");
  if (!isSimple && call.parameters.contains("full")) {
    writeMissingReplicas(
        out, missingReplicasIn(inventory, interval, call.parameters.contains("computeUsingClusterView")));
    return;
  }
  out.beginObject();
  for (const auto& [name, own] : loadCountsIn(inventory, interval)) {
    const auto share = static_cast<double>(own.served) / static_cast<double>(own.served + own.missing);
    isSimple ? out.key(name).count(own.missing) : out.key(name).floating(100 * share);
  }
  out.endObject();
}

void writeClusterLoadStatus(JsonWriter& out, const Call& call, const Inventory& inventory) {
  writeLoadStatus(out, call, inventory, kEternity);
}

void writeDatasourceLoadStatus(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto interval =
      intervalParameter(call).value_or(Interval{inventory.now - kLoadStatusSpan, inventory.now});
  if (!loadCountsIn(inventory, interval).empty()) {
    writeLoadStatus(out, call, inventory, interval);
  }
}

/// As in Druid, true also for a segment that will never be loaded: one that is unused, or was replaced.
void writeHandoffState(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto interval = parseUrlInterval(requiredParameter(call, "interval"));
  const auto version = formatTime(parseTime(requiredParameter(call, "version")));
  const auto partition = countParameter(call, "partitionNumber").value_or(0);
  const auto isNamed = [&](const SegmentEntry& segment) {
    const auto name = nameOf(segment.file.id);
    return segment.interval == interval && name.version == version &&
           std::cmp_equal(name.partition, partition);
  };
  const auto isNamedOrLater = [&](const SegmentEntry& segment) {
    return isNamed(segment) ||
           (segment.interval.overlaps(interval) && nameOf(segment.file.id).version > version);
  };
  out.flag(std::ranges::none_of(inventory.missing, isNamed) &&
           (std::ranges::any_of(inventory.served, isNamedOrLater) ||
            std::ranges::any_of(inventory.unused, isNamedOrLater)));
}

void getHandoffState(const Call& call, std::string&& /*body*/) {
  sendInventory(call, {segmentsInPath(call)}, writeHandoffState);
}

}  // namespace

std::vector<Route> loadStatusRoutes() {
  return {
      {"GET", "/druid/coordinator/v1/loadstatus", getServed<writeClusterLoadStatus>, Need::Monitor},
      {"GET", "/druid/coordinator/v1/datasources/*/loadstatus", getServed<writeDatasourceLoadStatus>,
       Need::ReadDatasource},
      {"GET", "/druid/coordinator/v1/datasources/*/handoffComplete", getHandoffState, Need::ReadDatasource}};
}

}  // namespace henge::http
