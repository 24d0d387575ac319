// Druid's API for automatic compaction, at the coordinator's older routes and the overlord's newer ones.
#include "apps/http/compaction_status.hpp"
#include "base/iso_time.hpp"
#include "ingest/compact/compaction_config.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kMaxConfigHistory = 50;

using SettingUpdates = std::map<std::string, std::optional<std::string>>;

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

std::string compactionConfigKey(const std::string& datasource) {
  return fmt::format("{}{}", kCompactionConfigKey, datasource);
}

std::string compactionHistoryPrefix(const std::string& datasource) {
  return fmt::format("{}{}/", kCompactionHistoryKey, datasource);
}

const std::string& requireCompactionConfig(const Call& call, const Settings& settings) {
  const auto config = settings.find(compactionConfigKey(call.id));
  if (config == settings.end()) {
    fail(ErrorKind::NotFound,
         "Datasource [{}] has no compaction config; to turn off the default of a stream, post one with "
         "\"enabled\": false",
         excerpt(call.id));
  }
  return config->second;
}

/// The config, and the entry of its history that takes the place of the oldest.
SettingUpdates updatesForConfig(const Call& call, const std::string& config, const Settings& settings) {
  const auto now = call.gateway.services().runtime.clock().now();
  JsonWriter out;
  writeCompactionLimits(out.beginObject().key("globalConfig").beginObject(), compactionLimitsIn(settings));
  out.endObject().key("compactionConfig").token(config).key("auditInfo").beginObject();
  out.key("author").text(call.author).key("comment").text(call.comment).key("ip").text("").endObject();
  out.key("auditTime").text(formatTime(now));

  const auto prefix = compactionHistoryPrefix(call.id);
  const auto history = settingsUnder(settings, prefix);
  const auto number = history.empty() ? 0 : parseLong(history.rbegin()->first).value_or(0) + 1;
  SettingUpdates updates{{compactionConfigKey(call.id), config},
                         {fmt::format("{}{:012}", prefix, number), out.endObject().take()}};
  if (history.size() >= kMaxConfigHistory) {
    updates[prefix + history.begin()->first] = std::nullopt;
  }
  return updates;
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
                             commitCompactionSettings(listed, updatesForConfig(listed, config, settings));
                           });
  };
  call.offload(read, store);
}

/// As in Druid, its history goes with it.
void dropCompactionConfig(const Call& call, const Settings& settings) {
  requireCompactionConfig(call, settings);
  SettingUpdates updates{{compactionConfigKey(call.id), std::nullopt}};
  const auto prefix = compactionHistoryPrefix(call.id);
  for (const auto& [number, entry] : settingsUnder(settings, prefix)) {
    updates[prefix + number] = std::nullopt;
  }
  commitCompactionSettings(call, std::move(updates));
}

void sendCompactionConfig(const Call& call, const Settings& settings) {
  call.respond({requireCompactionConfig(call, settings)});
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

/// Oldest first.
std::string compactionHistoryOf(const Call& call, const Settings& settings) {
  const auto parameters = compactionParameters(call, {{"interval", "interval"}, {"count", "count"}});
  const auto asked = parameters.root();
  const auto interval = asked["interval"].present() ? asked["interval"].parsed(parseInterval) : kEternity;
  auto entries = entriesOf(settingsUnder(settings, compactionHistoryPrefix(call.id)));
  std::erase_if(entries, [&](const std::string& entry) {
    return !interval.contains(parseTime(JsonDocument(entry).root()["auditTime"].text()));
  });
  const auto count = std::min(std::ssize(entries), asked["count"].integerOr(kMaxConfigHistory, 0));
  JsonWriter out;
  out.beginArray();
  for (const auto& entry : std::span(entries).last(count)) {
    out.token(entry);
  }
  return out.endArray().take();
}

void sendCompactionHistory(const Call& call, const Settings& settings) {
  call.respond({compactionHistoryOf(call, settings)});
}

void sendCompactionHistoryEntries(const Call& call, const Settings& settings) {
  call.respond({JsonWriter()
                    .beginObject()
                    .key("entries")
                    .token(compactionHistoryOf(call, settings))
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
