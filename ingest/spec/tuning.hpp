// Druid's tuningConfig: how much is held in memory, and how rows are dealt out to segments.
#pragma once

#include "base/json_reader.hpp"
#include "storage/entries.hpp"

namespace henge {

struct Partitioning {
  PartitionBounds::Kind kind = PartitionBounds::Kind::Dynamic;
  /// To hash, where none means all, or to cut ranges by.
  std::vector<std::string> dimensions{};
  /// Of each time chunk. Zero for as many as its rows need.
  std::uint32_t shards = 0;
  /// Of a segment. Zero for Tuning::maxRowsPerSegment.
  std::uint64_t targetRows = 0;
};

struct Tuning {
  std::uint64_t maxRowsInMemory = 1'000'000;
  std::uint64_t maxBytesInMemory = UINT64_MAX;
  std::uint64_t maxRowsPerSegment = 5'000'000;
  std::uint64_t maxBadRows = UINT64_MAX;
  Partitioning partitioning{};
  /// Null for the node's limit.
  std::optional<std::uint64_t> maxTimeChunks{};
  /// Of the events that a stream drops or cannot parse, and keeps for replay.
  std::uint64_t maxRejectedBytes = 32 * kMiB;
};

/// Of a tuningConfig and its task's context. Either field may be absent.
Tuning readTuning(const JsonField& field, const JsonField& context, Tuning defaults = {});

/// Druid writes 0 or -1 for a limit that is not set.
std::uint64_t readCountOr(const JsonField& field, std::uint64_t fallback);

/// Bytes, or with a unit such as 500MiB or 1g.
std::uint64_t readByteCount(const JsonField& field);

}  // namespace henge
