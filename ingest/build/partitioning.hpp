// Cuts a time chunk's rows into hashed or range partitions, rolled up perfectly however many they are.
#pragma once

#include "ingest/build/pile_merger.hpp"
#include "ingest/spec/tuning.hpp"

namespace henge {

struct ChunkPartition {
  Pile rows;
  PartitionBounds bounds;
};

/// Leaves out those that are empty.
std::vector<ChunkPartition> partitionChunk(Pile rows, const Partitioning& partitioning,
                                           const PileMerger& merger);

}  // namespace henge
