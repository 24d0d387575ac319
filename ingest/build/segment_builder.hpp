// Merges parts into segments, and uploads them to deep storage.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/spec/data_schema.hpp"
#include "ingest/spec/tuning.hpp"

namespace henge {

/// Which of a version's numbers are taken. A stream carries it from one generation to the next.
struct SegmentNumbering {
  Version version;
  std::map<Interval, std::uint32_t> partitions{};
  std::uint32_t files = 0;
};

/// On all cores. A time bucket with more rows than memory can sort at once gets several segments, which are
/// each rolled up by themselves.
std::vector<SegmentEntry> buildSegments(std::span<const Part> parts, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context);

}  // namespace henge
