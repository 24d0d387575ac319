// The columns of a stream's live rows.
#pragma once

#include "ingest/spec/data_schema.hpp"
#include "segment/table.hpp"
#include "storage/schema.hpp"

namespace henge {

/// Those that the spec names, even before the first row, and the dimensions that were discovered.
Schema liveSchemaOf(const DataSchema& spec, std::span<const Table* const> tables);

}  // namespace henge
