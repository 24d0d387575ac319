// What the catalog knows of a task. All of it is stored (see fields.hpp).
#pragma once

#include "storage/entries.hpp"

namespace henge {

struct BadRow {
  std::string place;
  std::string problem;
  std::string input;
};
HENGE_FIELDS(BadRow, place, problem, input)

/// With Druid's meanings.
struct RowReport {
  static constexpr std::size_t kMaxSamples = 20;

  std::uint64_t processed = 0;
  std::uint64_t processedWithError = 0;  ///< Kept, with null for a bad value.
  std::uint64_t unparseable = 0;
  std::uint64_t thrownAway = 0;  ///< Outside the spec's intervals, or left out by its filter.
  std::uint64_t bytes = 0;
  std::vector<BadRow> samples{};

  void add(const RowReport& other);
};
HENGE_FIELDS(RowReport, processed, processedWithError, unparseable, thrownAway, bytes, samples)

struct KillReport {
  std::uint64_t segments = 0;
  std::uint64_t batches = 0;
};
HENGE_FIELDS(KillReport, segments, batches)

enum class TaskState : std::uint8_t { Running, Succeeded, Failed };

/// What a task does to the rows that its datasource already has.
enum class TaskEffect : std::uint8_t { Append, Replace, Swap, Kill };

struct TaskEntry {
  TaskId id;
  std::string type;
  std::string datasource;
  TaskEffect effect = TaskEffect::Append;
  TaskState state = TaskState::Running;
  Timestamp created{};
  Timestamp ended{};
  Position submitted{};
  std::uint32_t attempts = 0;
  Version attempt{};
  Position attemptBegan{};
  std::string error{};
  RowReport rows{};
  /// The time that it may rewrite. Null if only its rows will tell.
  std::optional<Intervals> scope{};
  /// The stored rows and the lookups that it reads.
  std::vector<SegmentChoice> reads{};
  std::set<std::string> lookups{};
  /// What `reads` came to when the attempt began. Their files are kept while it runs.
  std::map<SegmentId, Intervals> inputs{};
  /// How many workers may share the work.
  std::uint32_t maxPeons = 1;
  /// Submitted by automatic compaction.
  bool isAutomatic = false;
  /// The folder in deep storage of files that came with the spec. It is deleted once the task has ended.
  std::string uploads{};
  KillReport kills{};
};
HENGE_FIELDS(TaskEntry, id, type, datasource, effect, state, created, ended, submitted, attempts, attempt,
             attemptBegan, error, rows, scope, reads, lookups, inputs, maxPeons, isAutomatic, uploads, kills)

}  // namespace henge
