// A stream's rows are shown before they are published, so none can be refused then. This fits them, however
// far they spread over time and columns, into segments of a bounded number and width.
#pragma once

#include "ingest/build/part.hpp"

namespace henge {

inline constexpr std::size_t kMaxChunksOfGeneration = 1000;

/// Neighbouring parts that are merged with each other, into time chunks of this granularity.
struct PartRun {
  std::span<const Part> parts;
  Granularity chunks;
};

/// All but extreme generations make one run, of the `wanted` granularity.
std::vector<PartRun> layOutGeneration(std::span<const Part> parts, const Granularity& wanted);

}  // namespace henge
