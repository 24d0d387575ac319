// What the catalog knows of a task. All of it is stored (see fields.hpp).
#pragma once

#include "storage/entries.hpp"

namespace henge {

struct BadRow {
  std::string place;
  std::string problem;
  std::string input;
  /// With null for the bad value.
  bool wasKept = false;
};
HENGE_FIELDS(BadRow, place, problem, input, wasKept)

/// With Druid's meanings.
struct RowReport {
  static constexpr std::size_t kMaxSamples = 20;

  std::uint64_t processed = 0;
  std::uint64_t processedWithError = 0;  ///< Kept, with null for a bad value.
  std::uint64_t unparseable = 0;
  std::uint64_t thrownAway = 0;  ///< Outside the spec's intervals or window, or left out by its filter.
  std::uint64_t bytes = 0;
  std::vector<BadRow> samples{};

  void add(const RowReport& other);
  [[nodiscard]] std::uint64_t rowsSeen() const {
    return processed + processedWithError + unparseable + thrownAway;
  }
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

/// What one peon has done in an attempt.
struct PeonProgress {
  /// Of its node's HTTP port.
  std::string host{};
  std::uint16_t port = 0;
  std::string phase{};
  std::uint64_t bytesFound = 0;
  std::uint64_t bytesRead = 0;
  RowReport rows{};
  std::uint64_t segments = 0;
};
HENGE_FIELDS(PeonProgress, host, port, phase, bytesFound, bytesRead, rows, segments)

enum class TaskStage : std::uint8_t {
  Waiting,  ///< For an earlier rewrite of the same time.
  Pending,  ///< For a slot.
  Preparing,
  Building,
  Publishing
};

/// Only for people to read. It is stored when an attempt begins and when the task ends; between those, only
/// the overlord knows it.
struct TaskProgress {
  /// Past this, the peons' notes are left out of the log.
  static constexpr std::size_t kMaxLogBytes = 32 * kKiB;

  TaskStage stage = TaskStage::Waiting;
  std::vector<PeonProgress> peons{};
  /// It only grows, so that a client can follow it by offset.
  std::string log{};

  void note(Timestamp time, std::string_view line);
  /// Takes the other's place unless lines would be lost.
  void advanceTo(const TaskProgress& later);
  /// Of all the peons.
  [[nodiscard]] RowReport rows() const;
};
HENGE_FIELDS(TaskProgress, stage, peons, log)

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
  /// Of its first attempt, so that a later one replaces nothing that was published meanwhile.
  Position began{};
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
  /// Higher goes first. Null for Druid's default.
  std::optional<std::int64_t> priority{};
  TaskProgress progress{};
  std::uint64_t segmentsRead = 0;
  std::uint64_t segmentsPublished = 0;
  /// The part of `inputs` whose place its own segments may take.
  std::map<SegmentId, Intervals> rewritten{};
  /// The ids of the nodes that the latest attempt's peons run on. A node has a new one at each start.
  std::set<std::string> workers{};
  /// The earlier attempts that were interrupted although all their workers lived on.
  std::uint32_t attemptsExcused = 0;
  /// The name of its caller.
  std::string postedBy{};

  /// A replace spares the others: rows that came while it ran, or from a task that was submitted after it.
  [[nodiscard]] bool comesAfter(const SegmentEntry& segment) const {
    return segment.published <= began && segment.appendSubmitted < submitted;
  }
};
HENGE_FIELDS(TaskEntry, id, type, datasource, effect, state, created, ended, submitted, attempts, attempt,
             began, error, rows, scope, reads, lookups, inputs, maxPeons, isAutomatic, uploads, kills,
             priority, progress, segmentsRead, segmentsPublished, rewritten, workers, attemptsExcused,
             postedBy)

}  // namespace henge
