// What automatic compaction does next, as a pure function of the catalog and the time.
#pragma once

#include <variant>

#include "storage/catalog.hpp"

namespace henge {

/// Followed by the datasource, the key of its config among the catalog's settings.
inline constexpr std::string_view kCompactionConfigKey = "compaction/";

/// The default for streams. Merges segments of like size, and changes nothing else.
struct SmallSegmentRule {
  std::uint64_t maxRows = 0;
};

/// Rewrites whole time chunks until each is the work of one task with the config's settings.
struct ConfiguredRule {
  std::uint32_t fingerprint = 0;
  std::optional<Granularity> segmentGranularity{};
  Period skipOffsetFromLatest{};
  Intervals skipIntervals{};
  std::uint64_t maxInputBytes = UINT64_MAX;
};

using CompactionRule = std::variant<SmallSegmentRule, ConfiguredRule>;

/// Druid's cluster-level config.
struct CompactionLimits {
  double slotRatio = 0.1;
  std::uint64_t maxSlots = INT32_MAX;
  std::optional<std::string> priorityDatasource{};

  /// As in Druid, one task may always run.
  [[nodiscard]] std::uint64_t tasksAllowed(std::uint64_t workerSlots) const;
};

struct CompactionPolicy {
  /// By datasource. Others are left alone.
  std::map<std::string, CompactionRule> rules{};
  CompactionLimits limits{};
  /// When an operator last asked for a run. What was there by then waits for nothing.
  Timestamp asked = Timestamp::min();
};

struct CompactionJob {
  std::string datasource;
  Interval interval;
  /// Empty for all in the interval.
  std::vector<SegmentId> segments{};
};

struct CompactionRound {
  Timestamp now{};
  /// Between rounds. All waiting is counted in these.
  Millis period = 30s;
  std::uint64_t workerSlots = 0;
  /// By datasource, the time that is left alone because its task has failed.
  std::map<std::string, Intervals> paused{};
};

/// The jobs to start now, newest time first. None overlaps another, or a rewrite that runs or waits.
std::vector<CompactionJob> chooseCompactions(const Catalog& catalog, const CompactionPolicy& policy,
                                             const CompactionRound& round);

/// How long a time chunk is left alone after that many failures in a row.
Millis pauseAfterFailures(std::uint32_t failures, Millis period);

struct CompactionTally {
  std::uint64_t bytes = 0;
  std::uint64_t segments = 0;
  std::uint64_t intervals = 0;
};

struct CompactionStatus {
  /// Now or later.
  CompactionTally awaiting{};
  CompactionTally compacted{};
  CompactionTally skipped{};
};

/// Of each datasource that has a rule.
std::map<std::string, CompactionStatus> compactionStatusOf(const Catalog& catalog,
                                                           const CompactionPolicy& policy);

}  // namespace henge
