// Counts a load's rows by time chunk, and finds its dimensions' types.
#pragma once

#include "ingest/build/pile_merger.hpp"

namespace henge {

/// Throws ResourceLimit, with the remedy, if `count` is past the limit.
void checkTimeChunks(std::uint64_t count, std::uint64_t limit, std::string_view subject = "The rows cover");

/// A table's rows of one time chunk.
struct ChunkRows {
  Interval chunk;
  Range rows;
};

/// The table is sorted by time. Throws ResourceLimit past `limit` chunks.
std::vector<ChunkRows> chunksOf(const Table& table, const TimeBuckets& buckets, std::uint64_t limit);

/// What must be known of all the rows before any are merged.
struct Inventory {
  std::map<Interval, PileSize> chunks;
  DimensionTypes types;
  /// The dimensions with a long that no double can hold. Beside doubles, they become text.
  std::set<std::string> withWideLongs;

  /// Throws ResourceLimit past `maxChunks`.
  void add(const Table& table, std::span<const ChunkRows> itsChunks, std::size_t bytesPerRow,
           const RollupSpec& rollup, std::uint64_t maxChunks);
};

}  // namespace henge
