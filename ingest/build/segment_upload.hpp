// Writes merged rows as segments, names them, and uploads them to deep storage.
#pragma once

#include "ingest/build/row_merger.hpp"
#include "ingest/context.hpp"

namespace henge {

/// Which of a version's numbers are taken. A stream carries it from one generation to the next.
struct SegmentNumbering {
  Version version;
  /// Peons that write segments of one version each take every so many of its numbers.
  std::uint32_t share = 0;
  std::uint32_t shares = 1;
  /// Begins the files' names, to keep the rounds of an attempt apart.
  std::string filePrefix{};
  std::map<Interval, std::uint32_t> partitions{};
  std::uint32_t files = 0;
};

/// The numbers that are set aside for one merge's rows of a time chunk.
struct ChunkNumbers {
  Interval chunk;
  std::uint32_t firstPartition = 0;
  std::uint32_t firstFile = 0;
};

ChunkNumbers takeNumbers(SegmentNumbering& numbering, const Interval& chunk, std::uint32_t count);

struct SegmentPlan {
  /// Each of the rows lies in one of these.
  std::vector<ChunkNumbers> chunks;
  std::uint64_t maxRowsPerSegment = 0;
  /// With what all of the segments have in common.
  SegmentEntry entry;
};

std::vector<SegmentEntry> uploadSegments(const RowMerger& rows, const SegmentPlan& plan,
                                         const SegmentNumbering& numbering, const IngestContext& context);

}  // namespace henge
