// The part of an ingestion spec that says how events become rows.
#pragma once

#include <set>

#include "base/json_reader.hpp"
#include "base/time_pattern.hpp"
#include "storage/task_entry.hpp"

namespace henge {

struct TimestampSpec {
  enum class Format : std::uint8_t { Auto, Iso, Seconds, Milliseconds, Microseconds, Nanoseconds, Pattern };

  std::string field;
  Format format = Format::Auto;
  /// For times without an offset.
  TimeZone zone{};
  std::optional<Timestamp> whenMissing{};
  std::optional<TimePattern> pattern{};
  /// As the spec gives it, for messages.
  std::string formatName = "auto";
};

struct DimensionSpec {
  /// What happens to the values of a list.
  enum class Lists : std::uint8_t { Sorted, SortedDistinct, AsGiven };

  std::string name;
  ValueType type = ValueType::String;
  Lists lists = Lists::Sorted;
  /// Druid's `auto`: the values decide the type, which is `type` or a wider one.
  bool findsType = false;
  /// In characters. The values of a list are not cut.
  std::optional<std::size_t> maxLength{};
  /// Set for a spatial dimension: the fields whose values it joins, unless the event has one of its own name.
  std::optional<std::vector<std::string>> coordinates{};

  static DimensionSpec ofFoundType(std::string name) {
    return {std::move(name), ValueType::Long, Lists::AsGiven, true};
  }
};

struct TransformSpec {
  /// Each reads the event's own fields, and takes the place of the field of its name.
  std::vector<NamedExpr> transforms{};
  /// Reads what the transforms give.
  std::optional<Expr> filter{};
  /// The registered lookups that they name, whose tables must be filled in before an event is read.
  std::set<std::string> lookups{};

  [[nodiscard]] bool empty() const { return transforms.empty() && !filter; }
  [[nodiscard]] bool setsTime() const;
};

struct DataSchema {
  static constexpr std::size_t kMaxColumns = 4096;

  std::string datasource;
  TimestampSpec timestamp{};
  std::vector<DimensionSpec> dimensions{};
  /// Whether other fields become dimensions, except those in `notDimensions`.
  bool discoversDimensions = false;
  std::set<std::string, std::less<>> notDimensions{};
  RollupSpec rollup{};
  Granularity segmentGranularity{};
  /// Whole segment buckets. Rows outside them are thrown away.
  std::optional<Intervals> intervals{};
  /// Whether discovered dimensions are `auto` ones, and not strings.
  bool discoversTypes = false;
  TransformSpec transform{};
  /// Whether the events are a datasource's rows, which may hold aggregator states.
  bool readsStoredRows = false;
};

/// Also takes the timestampSpec and dimensionsSpec from an older spec's parser. Throws InvalidInput, naming
/// the field.
DataSchema readDataSchema(const JsonField& field);

/// Reads a compaction's dimensionsSpec and metricsSpec.
void readCompactedColumns(const JsonField& field, DataSchema& schema);

TransformSpec readTransformSpec(const JsonField& field);

/// The name of a datasource, task or supervisor, by Druid's rules.
std::string readName(const JsonField& field);
/// The same for a datasource's name that did not come in a spec.
std::string checkedDatasourceName(std::string_view name);

}  // namespace henge
