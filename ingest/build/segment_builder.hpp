// Turns piles of rows into segments, in time that is linear in the rows whatever their order.
#pragma once

#include "ingest/build/inventory.hpp"
#include "ingest/build/part.hpp"
#include "ingest/build/segment_upload.hpp"
#include "ingest/spec/data_schema.hpp"
#include "ingest/spec/tuning.hpp"

namespace henge {

/// On all cores. Under dynamic partitioning, a time chunk with more rows than memory can sort at once gets
/// several segments, which are each rolled up by themselves.
std::vector<SegmentEntry> buildSegments(Pile rows, const Inventory& inventory, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context);

/// Of a stream's generation.
std::vector<SegmentEntry> buildSegments(std::span<const Part> parts, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context);

}  // namespace henge
