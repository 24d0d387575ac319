// What the catalog knows of segments. All of it is stored (see fields.hpp).
#pragma once

#include <map>
#include <set>

#include "query/aggregate/aggregate_spec.hpp"
#include "segment/column.hpp"

namespace henge {

using SegmentId = Id<struct SegmentTag, std::string>;
using TaskId = Id<struct TaskTag, std::string>;
using SupervisorId = Id<struct SupervisorTag, std::string>;

/// The number of a catalog record. The first is 1.
using Position = Id<struct PositionTag, std::uint64_t>;

/// What a historical needs to fetch a segment.
struct SegmentFile {
  SegmentId id;
  std::string key;  ///< In deep storage.
  std::uint64_t bytes = 0;
  std::uint32_t checksum = 0;
};
HENGE_FIELDS(SegmentFile, id, key, bytes, checksum)

/// The share of a supervisor's reading into one datasource that one peon leads.
struct StreamKey {
  std::string datasource;
  SupervisorId supervisor;
  /// Counts up to the spec's taskCount.
  std::uint32_t group = 0;

  friend auto operator<=>(const StreamKey&, const StreamKey&) = default;
};
HENGE_FIELDS(StreamKey, datasource, supervisor, group)

/// A stream's rows are published a generation at a time, counting from 0.
struct StreamOrigin {
  SupervisorId supervisor;
  std::uint64_t generation = 0;
  std::uint32_t group = 0;

  [[nodiscard]] StreamKey keyIn(const std::string& datasource) const {
    return {datasource, supervisor, group};
  }
};
HENGE_FIELDS(StreamOrigin, supervisor, generation, group)

/// Which of a time chunk's rows a segment holds.
struct PartitionBounds {
  enum class Kind : std::uint8_t { Dynamic, Hashed, Range };

  Kind kind = Kind::Dynamic;
  std::vector<std::string> dimensions{};
  /// Among `count` that were made together.
  std::uint32_t number = 0;
  std::uint32_t count = 0;
  /// For a range, the dimensions' values in its first row and in the next range's. Empty for an open end.
  std::vector<Value> start{};
  std::vector<Value> end{};
};
HENGE_FIELDS(PartitionBounds, kind, dimensions, number, count, start, end)

struct SegmentEntry {
  SegmentFile file;
  std::string datasource;
  Interval interval;
  std::uint64_t rows = 0;
  std::vector<std::pair<std::string, ColumnShape>> columns{};
  RollupSpec rollup{};
  std::optional<StreamOrigin> stream{};
  Position published{};
  /// The parts of the interval that later loads replaced.
  Intervals hidden{};
  PartitionBounds partition{};
  /// Stands for the settings of the compaction that made it. Zero if none did.
  std::uint32_t compactedAs = 0;
  /// When it was marked unused, by hand or by a rule.
  std::optional<Timestamp> unusedSince{};
  /// When it was published.
  Timestamp created{};
  /// From its first row to just past its last. Null stands for all of the interval.
  std::optional<Interval> rowTimes{};
  /// When the task that appended it was submitted. Zero if no such task made it.
  Position appendSubmitted{};

  [[nodiscard]] Intervals visible() const { return subtract({interval}, hidden); }
};
HENGE_FIELDS(SegmentEntry, file, datasource, interval, rows, columns, rollup, stream, published, hidden,
             partition, compactedAs, unusedSince, created, rowTimes, appendSubmitted)

/// Some of a datasource's rows.
struct SegmentChoice {
  std::string datasource;
  Intervals intervals;
  /// Empty for all in the intervals.
  std::set<SegmentId> ids{};
};
HENGE_FIELDS(SegmentChoice, datasource, intervals, ids)

/// Issued by the catalog to one attempt at a task or one epoch of a stream, and never again. It is part of
/// their segments' ids and keys, and fences those who hold an earlier one.
using Version = Id<struct VersionTag, Timestamp>;

/// Where in deep storage its holder writes.
inline std::string folderOf(Version version) {
  return fmt::format("segments/{}", toMillis(version.value));
}

/// In Druid's shape.
SegmentId segmentIdOf(const std::string& datasource, const Interval& interval, Version version,
                      std::uint32_t partition);

/// A file or folder in deep storage that a record has retired, and that is yet to be deleted.
struct Garbage {
  std::string path;
  /// The grace period counts from here.
  Timestamp since{};
  /// Whose file it is, or empty for an attachment's. Null for a folder, of which only the files that no entry
  /// names are garbage.
  std::optional<SegmentId> segment{};
  /// Its writer was fenced, and may not know it yet.
  bool mayGrow = false;
};
HENGE_FIELDS(Garbage, path, since, segment, mayGrow)

/// Keeps the files of a datasource's segments from being deleted while an export copies them.
struct FileHold {
  std::string holder;
  std::string datasource;
  Timestamp until{};
};
HENGE_FIELDS(FileHold, holder, datasource, until)

}  // namespace henge
