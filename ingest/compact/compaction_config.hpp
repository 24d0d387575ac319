// Druid's JSON for automatic compaction, its place among the catalog's settings, and the tasks that it
// becomes. The readers throw InvalidInput, naming the field.
#pragma once

#include "base/json_reader.hpp"
#include "base/json_writer.hpp"
#include "storage/changes/tasks.hpp"
#include "storage/compaction_policy.hpp"

namespace henge {

/// Every key below begins so, and kCompactionConfigKey too.
inline constexpr std::string_view kCompactionSettings = "compaction";
inline constexpr std::string_view kCompactionLimitsKey = "compaction-limits";
/// Holds the time of CompactionPolicy::asked.
inline constexpr std::string_view kCompactionAskedKey = "compaction-asked";
/// Followed by the datasource, a slash, and what orders the entries.
inline constexpr std::string_view kCompactionHistoryKey = "compaction-history/";

using Settings = std::map<std::string, std::string>;

/// Those whose keys begin so, by the rest of the key.
Settings settingsUnder(const Settings& settings, std::string_view prefix);

struct CompactionConfig {
  std::string datasource;
  /// Null if it turns compaction off.
  std::optional<ConfiguredRule> rule{};
};

CompactionConfig readCompactionConfig(std::string_view json);

/// The JSON of a valid config as Druid gives it back, with the defaults filled in.
std::string completeCompactionConfig(std::string_view json);

/// What the field leaves out stays as in `limits`.
CompactionLimits readCompactionLimits(const JsonField& field, CompactionLimits limits);
CompactionLimits compactionLimitsIn(const Settings& settings);
/// Into an open object.
void writeCompactionLimits(JsonWriter& out, const CompactionLimits& limits);

/// A datasource follows its config. Without one, it has the default if a supervisor feeds it.
CompactionPolicy compactionPolicyOf(const Catalog& catalog);

/// For a job that was chosen by that policy from those settings.
SubmitTask automaticCompactionTask(const CompactionJob& job, const CompactionPolicy& policy,
                                   const Settings& settings, const TaskId& id);

}  // namespace henge
