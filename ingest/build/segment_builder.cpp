#include "ingest/build/segment_builder.hpp"

#include "ingest/build/generation_layout.hpp"
#include "ingest/build/partitioning.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kMaxRowsPerMerge = 100'000'000;
/// Keeps a column's distinct values below the 4 GiB that a dictionary holds, however much memory there is.
constexpr std::size_t kMaxBytesPerMerge = 3 * kGiB;
/// Small chunks are merged side by side, so that a piece that spans many is not decoded for each. These leave
/// all cores something to do.
constexpr std::uint64_t kGroupsWanted = 16;
constexpr std::uint64_t kMinGroupRows = 65'536;
/// Where each piece would be decoded more often than this, it is quicker to deal the rows out first.
constexpr std::uint64_t kMaxDecodings = 6;

/// Neighbouring time chunks that are merged at once, or one that needs more than a merge.
struct ChunkGroup {
  Interval extent;
  std::vector<std::pair<Interval, std::uint64_t>> rowsByChunk{};
  PileSize size{};
  bool needsPartitions = false;
  Pile rows{};
};

std::vector<ChunkGroup> groupChunks(const Inventory& inventory, PileSize limit,
                                    const Partitioning& partitioning, std::uint64_t rows) {
  const PileSize groupLimit{std::min(limit.rows, std::max(rows / kGroupsWanted, kMinGroupRows)), limit.bytes};
  limit.rows = std::min(limit.rows, partitioning.targetRows);
  std::vector<ChunkGroup> groups;
  for (const auto& [chunk, size] : inventory.chunks) {
    const bool needsPartitions =
        partitioning.kind != PartitionBounds::Kind::Dynamic && (partitioning.shards > 1 || !size.fits(limit));
    if (groups.empty() || needsPartitions || groups.back().needsPartitions ||
        !(groups.back().size + size).fits(groupLimit)) {
      groups.push_back({.extent = chunk, .needsPartitions = needsPartitions});
    }
    groups.back().extent.end = chunk.end;
    groups.back().rowsByChunk.emplace_back(chunk, size.rows);
    groups.back().size += size;
  }
  return groups;
}

std::span<ChunkGroup> groupsWithin(std::span<ChunkGroup> groups, const Interval& extent) {
  return {std::ranges::partition_point(groups,
                                       [&](const auto& group) { return group.extent.end <= extent.start; }),
          std::ranges::partition_point(groups,
                                       [&](const auto& group) { return group.extent.start < extent.end; })};
}

void dealToGroups(Pile rows, std::span<ChunkGroup> groups, const PileMerger& merger) {
  auto piles =
      merger.deal(std::move(rows), static_cast<std::uint32_t>(groups.size()), [&](const Table& table) {
        Buffer<std::uint32_t> destinations;
        destinations.reserve(table.rows);
        std::uint32_t group = 0;
        for (const auto time : table.find(kTimeColumn)->readAll().longs) {
          while (groups[group].extent.end <= fromMillis(time)) {
            ++group;
          }
          destinations.push_back(group);
        }
        return destinations;
      });
  for (std::size_t at = 0; at < groups.size(); ++at) {
    groups[at].rows = std::move(piles[at]);
  }
}

void sliceToGroups(const Slice& slice, std::span<ChunkGroup> groups) {
  if (groups.size() == 1) {
    groups[0].rows.push_back(slice);
    return;
  }
  const auto table = slice.piece->open();
  for (auto& group : groups) {
    if (const auto rows = rowsWithin(table, group.extent); rows.size() > 0) {
      group.rows.push_back({slice.piece, rows});
    }
  }
}

void fillGroups(Pile rows, std::span<ChunkGroup> groups, const PileMerger& merger) {
  std::uint64_t decodedRows = 0;
  for (const auto& slice : rows) {
    decodedRows += slice.rows.size() * groupsWithin(groups, slice.piece->extent).size();
  }
  if (const auto size = sizeOf(rows); decodedRows > kMaxDecodings * size.rows && size.rows > kMinGroupRows) {
    dealToGroups(std::move(rows), groups, merger);
    return;
  }
  for (const auto& slice : rows) {
    merger.context.work.throwIfStopped();
    sliceToGroups(slice, groupsWithin(groups, slice.piece->extent));
  }
}

/// Numbers segments in the order that their rows are added, whichever is written first.
class MergeQueue {
 public:
  MergeQueue(const PileMerger& merger, const DataSchema& schema, const Tuning& tuning,
             SegmentNumbering& numbering)
      : merger_(merger), schema_(schema), maxRows_(tuning.maxRowsPerSegment), numbering_(numbering) {}

  void add(const ChunkGroup& group, const Pile& rows, const PartitionBounds& bounds) {
    for (auto& pile : group.rowsByChunk.size() > 1 ? std::vector<Pile>{rows} : chop(rows, merger_.limit)) {
      auto& plan = plans_.emplace_back(SegmentPlan{{},
                                                   maxRows_,
                                                   {.file = {},
                                                    .datasource = schema_.datasource,
                                                    .interval = {},
                                                    .rollup = schema_.rollup,
                                                    .partition = bounds}});
      const auto pileRows = sizeOf(pile).rows;
      for (const auto& [chunk, chunkRows] : group.rowsByChunk) {
        const auto most = static_cast<std::uint32_t>(((std::min(chunkRows, pileRows) - 1) / maxRows_) + 1);
        plan.chunks.push_back(takeNumbers(numbering_, chunk, most));
      }
      piles_.push_back(std::move(pile));
    }
  }

  void runInto(std::vector<SegmentEntry>& entries) {
    std::vector<std::vector<SegmentEntry>> built(piles_.size());
    merger_.mergeEach(piles_, [&](std::size_t index, const RowMerger& rows) {
      // The merger has read the pile. Its memory and disk are then free for the merges that follow.
      piles_[index].clear();
      built[index] = uploadSegments(rows, plans_[index], numbering_, merger_.context);
    });
    for (auto& some : built) {
      std::ranges::move(some, std::back_inserter(entries));
    }
    piles_.clear();
    plans_.clear();
  }

 private:
  const PileMerger& merger_;
  const DataSchema& schema_;
  std::uint64_t maxRows_;
  SegmentNumbering& numbering_;
  std::vector<Pile> piles_;
  std::vector<SegmentPlan> plans_;
};

}  // namespace

std::vector<SegmentEntry> buildSegments(Pile rows, const Inventory& inventory, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context) {
  const PileSize limit{std::clamp(tuning.maxRowsPerSegment, Tuning().maxRowsPerSegment, kMaxRowsPerMerge),
                       std::min(2 * context.memoryShare(), kMaxBytesPerMerge)};
  const PileMerger merger{schema.rollup, inventory.types, limit, context};
  auto partitioning = tuning.partitioning;
  partitioning.targetRows = partitioning.targetRows > 0 ? partitioning.targetRows : tuning.maxRowsPerSegment;
  auto groups = groupChunks(inventory, limit, partitioning, sizeOf(rows).rows);
  fillGroups(std::move(rows), groups, merger);

  const bool isDynamic = partitioning.kind == PartitionBounds::Kind::Dynamic;
  const PartitionBounds wholeChunk{partitioning.kind, partitioning.dimensions, 0, isDynamic ? 0U : 1U};
  std::vector<SegmentEntry> entries;
  MergeQueue queue(merger, schema, tuning, numbering);
  for (auto& group : groups) {
    if (!group.needsPartitions) {
      queue.add(group, std::exchange(group.rows, {}), wholeChunk);
      continue;
    }
    for (const auto& partition : partitionChunk(std::move(group.rows), partitioning, merger)) {
      queue.add(group, partition.rows, partition.bounds);
    }
    // Frees the chunk's copies before the next one's are made.
    queue.runInto(entries);
  }
  queue.runInto(entries);
  return entries;
}

std::vector<SegmentEntry> buildSegments(std::span<const Part> parts, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context) {
  std::vector<SegmentEntry> entries;
  for (const auto& run : layOutGeneration(parts, schema.segmentGranularity)) {
    const TimeBuckets buckets(run.chunks);
    Inventory inventory;
    Pile rows;
    for (const auto& part : run.parts) {
      rows.push_back(sliceOf(part.table, part.decodedBytes));
      inventory.add(part.table, chunksOf(part.table, buckets, UINT64_MAX), rows.back().piece->bytesPerRow,
                    schema.rollup, UINT64_MAX);
    }
    std::ranges::move(buildSegments(std::move(rows), inventory, schema, tuning, numbering, context),
                      std::back_inserter(entries));
  }
  return entries;
}

}  // namespace henge
