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

/// A segment may go to any historical, so what is missing is all counted under the default tier.
void writeLoadCounts(JsonWriter& out, const Call& call, const std::map<std::string, LoadCounts>& counts) {
  const bool isSimple = call.parameters.contains("simple");
  const bool isByTier = !isSimple && call.parameters.contains("full");
  if (isByTier) {
    out.beginObject().key("_default_tier");
  }
  out.beginObject();
  for (const auto& [name, own] : counts) {
    const auto share = static_cast<double>(own.served) / static_cast<double>(own.served + own.missing);
    isSimple || isByTier ? out.key(name).count(own.missing) : out.key(name).floating(100 * share);
  }
  out.endObject();
  if (isByTier) {
    out.endObject();
  }
}

void writeClusterLoadStatus(JsonWriter& out, const Call& call, const Inventory& inventory) {
  writeLoadCounts(out, call, loadCountsIn(inventory, kEternity));
}

void writeDatasourceLoadStatus(JsonWriter& out, const Call& call, const Inventory& inventory) {
  const auto interval =
      intervalParameter(call).value_or(Interval{inventory.now - kLoadStatusSpan, inventory.now});
  if (const auto counts = loadCountsIn(inventory, interval); !counts.empty()) {
    writeLoadCounts(out, call, counts);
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
  return {{"GET", "/druid/coordinator/v1/loadstatus", getServed<writeClusterLoadStatus>},
          {"GET", "/druid/coordinator/v1/datasources/*/loadstatus", getServed<writeDatasourceLoadStatus>},
          {"GET", "/druid/coordinator/v1/datasources/*/handoffComplete", getHandoffState}};
}

}  // namespace henge::http
