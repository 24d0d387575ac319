#include "ingest/compact/compaction_history.hpp"

#include "base/iso_time.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxConfigHistory = 50;

std::string configKeyOf(const std::string& datasource) {
  return fmt::format("{}{}", kCompactionConfigKey, datasource);
}

std::string historyPrefixOf(const std::string& datasource) {
  return fmt::format("{}{}/", kCompactionHistoryKey, datasource);
}

std::string historyEntryOf(const CompactionConfigChange& change, const CompactionLimits& limits) {
  JsonWriter out;
  writeCompactionLimits(out.beginObject().key("globalConfig").beginObject(), limits);
  out.endObject().key("compactionConfig").token(change.config).key("auditInfo").beginObject();
  out.key("author").text(change.author).key("comment").text(change.comment).key("ip").text("").endObject();
  return out.key("auditTime").text(formatTime(change.time)).endObject().take();
}

}  // namespace

const std::string& compactionConfigOf(const Settings& settings, const std::string& datasource) {
  const auto config = settings.find(configKeyOf(datasource));
  if (config == settings.end()) {
    fail(ErrorKind::NotFound,
         "Datasource [{}] has no compaction config; to turn off the default of a stream, post one with "
         "\"enabled\": false",
         excerpt(datasource));
  }
  return config->second;
}

SettingUpdates updatesToPut(const Settings& settings, const CompactionConfigChange& change) {
  const auto prefix = historyPrefixOf(change.datasource);
  const auto history = settingsUnder(settings, prefix);
  const auto number = history.empty() ? 0 : parseLong(history.rbegin()->first).value_or(0) + 1;
  SettingUpdates updates{
      {configKeyOf(change.datasource), change.config},
      {fmt::format("{}{:012}", prefix, number), historyEntryOf(change, compactionLimitsIn(settings))}};
  if (history.size() >= kMaxConfigHistory) {
    updates[prefix + history.begin()->first] = std::nullopt;
  }
  return updates;
}

SettingUpdates updatesToDropCompactionConfig(const Settings& settings, const std::string& datasource) {
  compactionConfigOf(settings, datasource);
  SettingUpdates updates{{configKeyOf(datasource), std::nullopt}};
  const auto prefix = historyPrefixOf(datasource);
  for (const auto& [number, entry] : settingsUnder(settings, prefix)) {
    updates[prefix + number] = std::nullopt;
  }
  return updates;
}

std::vector<std::string> compactionHistoryOf(const Settings& settings, const std::string& datasource,
                                             const Interval& interval) {
  auto entries = entriesOf(settingsUnder(settings, historyPrefixOf(datasource)));
  std::erase_if(entries, [&](const std::string& entry) {
    return !interval.contains(parseTime(JsonDocument(entry).root()["auditTime"].text()));
  });
  return entries;
}

}  // namespace henge
