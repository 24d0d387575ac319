// The part of an ingestion spec that says how events become rows.
#pragma once

#include <set>

#include "base/json_reader.hpp"
#include "storage/task_entry.hpp"

namespace henge {

struct TimestampSpec {
  enum class Format : std::uint8_t { Auto, Iso, Seconds, Milliseconds, Microseconds, Nanoseconds };

  std::string field;
  Format format = Format::Auto;
  /// For ISO times without an offset.
  TimeZone zone{};
  std::optional<Timestamp> whenMissing{};
};

struct DimensionSpec {
  /// What happens to the values of a list.
  enum class Lists : std::uint8_t { Sorted, SortedDistinct, AsGiven };

  std::string name;
  ValueType type = ValueType::String;
  Lists lists = Lists::Sorted;
};

struct DataSchema {
  static constexpr std::size_t kMaxColumns = 4096;

  std::string datasource;
  TimestampSpec timestamp{};
  std::vector<DimensionSpec> dimensions{};
  /// Whether other fields become string dimensions, except those in `notDimensions`.
  bool discoversDimensions = false;
  std::set<std::string, std::less<>> notDimensions{};
  RollupSpec rollup{};
  Granularity segmentGranularity{};
  /// Whole segment buckets. Rows outside them are thrown away.
  std::optional<Intervals> intervals{};
};

/// Also takes the timestampSpec and dimensionsSpec from an older spec's parser. Throws InvalidInput, naming
/// the field.
DataSchema readDataSchema(const JsonField& field);

/// The name of a datasource, task or supervisor, by Druid's rules.
std::string readName(const JsonField& field);

}  // namespace henge
