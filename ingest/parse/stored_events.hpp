// Reads a datasource's stored rows as events.
#pragma once

#include "ingest/format/input_format.hpp"
#include "ingest/spec/stored_input.hpp"

namespace henge {

/// Gives the visible rows of one segment. All arguments must outlive the reader and its blocks.
BlockReader readStoredEvents(const StoredInput& input, const SegmentEntry& segment, std::size_t blockBytes,
                             const IngestContext& context);

}  // namespace henge
