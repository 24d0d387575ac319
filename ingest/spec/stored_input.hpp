// Druid's `druid` input source and the older `ingestSegment` firehose, which read a datasource's rows.
#pragma once

#include "ingest/spec/data_schema.hpp"

namespace henge {

struct StoredInput {
  SegmentChoice choice;
  std::optional<Expr> filter{};
  /// The time to read of each segment, if they were listed.
  std::map<SegmentId, Intervals> windows{};
  bool isFirehose = false;
  // Those that a firehose reads. Null for all.
  std::optional<ColumnNames> dimensions{};
  std::optional<ColumnNames> metrics{};
  /// Whether the task writes to the datasource that it reads.
  bool isInPlace = false;
  bool allowsMissingColumns = false;

  [[nodiscard]] bool reads(std::string_view column, const SegmentEntry& segment) const;
};

/// Also fits the schema to stored rows: a firehose keeps their times, whatever the timestampSpec says.
StoredInput readStoredInput(const JsonField& field, DataSchema& schema);

}  // namespace henge
