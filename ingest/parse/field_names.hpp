// Which fields a schema reads, and whether its input has them under those names.
#pragma once

#include "ingest/spec/data_schema.hpp"

namespace henge {

/// The input's fields that dimensions, filters and expressions read.
ColumnNames valuesReadBy(const DataSchema& schema);

/// Those, and the fields of the metrics.
ColumnNames fieldsReadBy(const DataSchema& schema);

/// Those, and the timestampSpec's.
ColumnNames namesInEvents(const DataSchema& schema);

ColumnNames columnsOfAny(std::span<const SegmentEntry> segments);

/// Those of `found` that are one of `wanted` but for letter case or spaces, or exactly.
ColumnNames namesAlike(const ColumnNames& found, const ColumnNames& wanted);

/// Throws InvalidInput if a wanted name is not found, but one that differs only in letter case or spaces is.
void refuseRespelled(const ColumnNames& wanted, const ColumnNames& found);

/// For a task that replaces the rows it reads, where a misspelt name would erase a column for good. Throws
/// InvalidInput if a wanted name is not stored.
void refuseMissing(const ColumnNames& wanted, const ColumnNames& stored);

}  // namespace henge
