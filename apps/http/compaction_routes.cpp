// Druid's API for automatic compaction, at the coordinator's older routes and the overlord's newer ones.
#include "apps/http/compaction_status.hpp"
#include "base/iso_time.hpp"
#include "ingest/compact/compaction_history.hpp"

namespace henge::http {
namespace {

/// Calls next(call, settings) with all the settings of compaction.
template <class Next>
void withCompactionSettings(const Call& call, Next next) {
  call.gateway.request(call.gateway.metadata(), ListSettings{std::string(kCompactionSettings)},
                       call.unlessFailed(std::move(next)));
}

template <void (*kNext)(const Call&, const Settings&)>
void readCompactionSettings(const Call& call, std::string&& /*body*/) {
  withCompactionSettings(call, kNext);
}

void commitCompactionSettings(const Call& call, SettingUpdates updates) {
  call.gateway.insist(
      call.gateway.metadata(), call.gateway.services().commitOf(PutSettings{std::move(updates)}),
      call.unlessFailed([](const Call& done, const Record&) { done.respond({R"({"success":true})"}); }), 15s);
}

void putCompactionConfig(const Call& call, const std::string& config, const Settings& settings) {
  const auto now = call.gateway.services().runtime.clock().now();
  commitCompactionSettings(call, updatesToPut(settings, {call.id, config, call.author, call.comment, now}));
}

void postCompactionConfig(const Call& call, std::string&& body) {
  const auto read = [body = std::move(body), named = call.id] {
    auto datasource = readCompactionConfig(body).datasource;
    if (!named.empty() && named != datasource) {
      fail(ErrorKind::InvalidInput, "Field [dataSource]: [{}] is not the [{}] of the path", datasource,
           excerpt(named));
    }
    return std::pair(std::move(datasource), completeCompactionConfig(body));
  };
  const auto store = [](Call parsed, std::pair<std::string, std::string> posted) {
    parsed.id = std::move(posted.first);
    parsed.caller->require(Right::Admin, parsed.id);
    withCompactionSettings(parsed,
                           [config = std::move(posted.second)](const Call& listed, const Settings& settings) {
                             putCompactionConfig(listed, config, settings);
                           });
  };
  call.offload(read, store);
}

void dropCompactionConfig(const Call& call, const Settings& settings) {
  commitCompactionSettings(call, updatesToDropCompactionConfig(settings, call.id));
}

void sendCompactionConfig(const Call& call, const Settings& settings) {
  call.respond({compactionConfigOf(settings, call.id)});
}

template <bool kWithLimits>
void sendCompactionConfigs(const Call& call, const Settings& settings) {
  JsonWriter out;
  out.beginObject().key("compactionConfigs").beginArray();
  for (const auto& [datasource, config] : settingsUnder(settings, kCompactionConfigKey)) {
    out.token(config);
  }
  out.endArray();
  if (kWithLimits) {
    writeCompactionLimits(out, compactionLimitsIn(settings));
  }
  call.respond({out.endObject().take()});
}

/// The query string as an object, so that its values are read and named as those of a body are.
JsonDocument compactionParameters(const Call& call, const std::map<std::string, std::string>& fieldNames) {
  JsonWriter out;
  out.beginObject();
  for (const auto& [parameter, field] : fieldNames) {
    if (const auto given = call.parameter(parameter)) {
      out.key(field).text(excerpt(*given));
    }
  }
  return JsonDocument(out.endObject().take());
}

std::string askedCompactionHistory(const Call& call, const Settings& settings) {
  const auto parameters = compactionParameters(call, {{"interval", "interval"}, {"count", "count"}});
  const auto asked = parameters.root();
  const auto interval = asked["interval"].present() ? asked["interval"].parsed(parseInterval) : kEternity;
  const auto entries = compactionHistoryOf(settings, call.id, interval);
  const auto count = std::min(std::ssize(entries), asked["count"].integerOr(std::ssize(entries), 0));
  JsonWriter out;
  out.beginArray();
  for (const auto& entry : std::span(entries).last(count)) {
    out.token(entry);
  }
  return out.endArray().take();
}

void sendCompactionHistory(const Call& call, const Settings& settings) {
  call.respond({askedCompactionHistory(call, settings)});
}

void sendCompactionHistoryEntries(const Call& call, const Settings& settings) {
  call.respond({JsonWriter()
                    .beginObject()
                    .key("entries")
                    .token(askedCompactionHistory(call, settings))
                    .endObject()
                    .take()});
}

std::string compactionLimitsAsJson(const CompactionLimits& limits) {
  JsonWriter out;
  writeCompactionLimits(out.beginObject(), limits);
  return out.endObject().take();
}

void sendCompactionLimits(const Call& call, const Settings& settings) {
  call.respond({compactionLimitsAsJson(compactionLimitsIn(settings))});
}

void updateCompactionLimits(const Call& call, const JsonDocument& changes) {
  withCompactionSettings(call, [changes](const Call& listed, const Settings& settings) {
    const auto limits = readCompactionLimits(changes.root(), compactionLimitsIn(settings));
    commitCompactionSettings(listed, {{std::string(kCompactionLimitsKey), compactionLimitsAsJson(limits)}});
  });
}

void postCompactionLimits(const Call& call, std::string&& body) {
  call.offload([body = std::move(body)] { return JsonDocument(body); }, updateCompactionLimits);
}

void postCompactionSlots(const Call& call, std::string&& /*body*/) {
  updateCompactionLimits(call, compactionParameters(call, {{"ratio", "compactionTaskSlotRatio"},
                                                           {"max", "maxCompactionTaskSlots"}}));
}

void askForCompaction(const Call& call, std::string&& /*body*/) {
  const auto now = toMillis(call.gateway.services().runtime.clock().now());
  commitCompactionSettings(call, {{std::string(kCompactionAskedKey), fmt::format(R"({{"time":{}}})", now)}});
}

void denyCompactionSupervisors(const Call& call, std::string&& /*body*/) {
  call.respond({"false"});
}

void refuseCompactionSimulation(const Call& call, std::string&& /*body*/) {
  call.respond(
      unsupportedResponse("Simulating compaction is not supported; /druid/coordinator/v1/compaction/status "
                          "shows what awaits it"));
}

}  // namespace

std::vector<Route> compactionRoutes() {
  return {
      {"GET", "/druid/coordinator/v1/config/compaction", readCompactionSettings<sendCompactionConfigs<true>>},
      {"POST", "/druid/coordinator/v1/config/compaction", postCompactionConfig, Need::AdminToken},
      {"POST", "/druid/coordinator/v1/config/compaction/taskslots", postCompactionSlots},
      {"POST", "/druid/coordinator/v1/config/compaction/cluster", postCompactionLimits},
      {"GET", "/druid/coordinator/v1/config/compaction/*", readCompactionSettings<sendCompactionConfig>,
       Need::ReadDatasource},
      {"DELETE", "/druid/coordinator/v1/config/compaction/*", readCompactionSettings<dropCompactionConfig>,
       Need::AdminDatasource},
      {"GET", "/druid/coordinator/v1/config/compaction/*/history",
       readCompactionSettings<sendCompactionHistory>, Need::ReadDatasource},
      {"GET", "/druid/coordinator/v1/compaction/status", getCompactionStatuses, Need::Monitor},
      {"GET", "/druid/coordinator/v1/compaction/progress", getCompactionProgress, Need::Monitor},
      {"POST", "/druid/coordinator/v1/compaction/compact", askForCompaction},
      {"POST", "/druid/coordinator/v1/compaction/simulate", refuseCompactionSimulation},
      {"GET", "/druid/indexer/v1/compaction/config/cluster", readCompactionSettings<sendCompactionLimits>},
      {"POST", "/druid/indexer/v1/compaction/config/cluster", postCompactionLimits},
      {"GET", "/druid/indexer/v1/compaction/config/datasources",
       readCompactionSettings<sendCompactionConfigs<false>>},
      {"GET", "/druid/indexer/v1/compaction/config/datasources/*",
       readCompactionSettings<sendCompactionConfig>, Need::ReadDatasource},
      {"POST", "/druid/indexer/v1/compaction/config/datasources/*", postCompactionConfig,
       Need::AdminDatasource},
      {"DELETE", "/druid/indexer/v1/compaction/config/datasources/*",
       readCompactionSettings<dropCompactionConfig>, Need::AdminDatasource},
      {"GET", "/druid/indexer/v1/compaction/config/datasources/*/history",
       readCompactionSettings<sendCompactionHistoryEntries>, Need::ReadDatasource},
      {"GET", "/druid/indexer/v1/compaction/status/datasources", getCompactionStatuses, Need::Monitor},
      {"GET", "/druid/indexer/v1/compaction/status/datasources/*", getCompactionStatus, Need::ReadDatasource},
      {"GET", "/druid/indexer/v1/compaction/isSupervisorEnabled", denyCompactionSupervisors, Need::Monitor},
      {"POST", "/druid/indexer/v1/compaction/simulate", refuseCompactionSimulation}};
}

}  // namespace henge::http
