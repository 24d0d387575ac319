// Changes of a datasource's compaction config, and the history that they leave among the catalog's settings.
#pragma once

#include "ingest/compact/compaction_config.hpp"

namespace henge {

/// Null removes a setting.
using SettingUpdates = std::map<std::string, std::optional<std::string>>;

struct CompactionConfigChange {
  std::string datasource;
  /// As completeCompactionConfig gives it.
  std::string config;
  std::string author;
  std::string comment;
  Timestamp time;
};

/// Throws NotFound.
const std::string& compactionConfigOf(const Settings& settings, const std::string& datasource);

/// The config, and an entry of its history, which takes the place of the oldest if that is full.
SettingUpdates updatesToPut(const Settings& settings, const CompactionConfigChange& change);

/// As in Druid, the history goes with the config. Throws NotFound.
SettingUpdates updatesToDropCompactionConfig(const Settings& settings, const std::string& datasource);

/// The JSON of each entry made in the interval, oldest first.
std::vector<std::string> compactionHistoryOf(const Settings& settings, const std::string& datasource,
                                             const Interval& interval);

}  // namespace henge
