// A reindex often replaces the only copy of its rows, so a schema that does not fit them fails before it
// reads.
#pragma once

#include "ingest/spec/stored_input.hpp"

namespace henge {

/// Throws InvalidInput, with the remedy, if the schema would misread or lose what these segments hold.
void checkStoredInput(const StoredInput& input, const DataSchema& schema,
                      std::span<const SegmentEntry> segments);

}  // namespace henge
