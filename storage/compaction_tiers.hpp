// Which small segments of a time chunk to merge, so that each row is rewritten a logarithmic number of times.
#pragma once

#include <limits>

#include "storage/entries.hpp"

namespace henge {

inline constexpr double kEndlessQuiet = std::numeric_limits<double>::infinity();

/// None, or at least two that make one segment of at most `maxRows`. `quietRounds` is how long the chunk has
/// had no new segment.
///
/// A segment is only merged with smaller ones that together have as many rows, so it at least doubles. The
/// longer the chunk is quiet, the fewer rows will do, so that it ends as one segment.
std::vector<const SegmentEntry*> chooseSmallSegments(std::span<const SegmentEntry* const> chunk,
                                                     std::uint64_t maxRows, double quietRounds);

}  // namespace henge
