// Persisted parts are small, have a dictionary each and no bitmaps. Merged into a few large ones with
// bitmaps, they are queried about as fast as segments.
#pragma once

#include "ingest/build/part.hpp"

namespace henge {

/// Neighbours among a generation's frozen parts.
struct PartRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The parts to merge next, if any. The first `indexed` are the outcome of earlier merges, and are taken
/// again only with as much that is new, so each row is written a logarithmic number of times.
std::optional<PartRange> nextToIndex(std::span<const Part> frozen, std::size_t indexed,
                                     const IngestContext& context);

/// Merges them on one core, into a file without a name.
Part indexParts(std::span<const Part> parts, const RollupSpec& rollup, const IngestContext& context);

}  // namespace henge
