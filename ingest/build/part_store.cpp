#include "ingest/build/part_store.hpp"

#include "ingest/build/segment_builder.hpp"

namespace henge {
namespace {

/// Rows in random order are cut by time while they are at hand, so that each merge reads little but its own.
constexpr std::size_t kPiecesPerTable = 64;

}  // namespace

struct PartStore::State {
  const DataSchema& schema;
  const Tuning& tuning;
  const IngestContext& context;
  TimeBuckets buckets{schema.segmentGranularity};
  std::uint64_t maxChunks = tuning.maxTimeChunks.value_or(context.maxTimeChunks);
  PieceStore pieces{context,
                    {tuning.maxRowsInMemory, std::min(tuning.maxBytesInMemory, context.memoryShare())}};
  std::mutex mutex{};
  std::map<std::uint64_t, Pile> piles{};
  Inventory inventory{};

  void count(const Table& table, std::span<const ChunkRows> chunks, std::uint64_t place, Slice slice) {
    const std::scoped_lock lock(mutex);
    inventory.add(table, chunks, slice.piece->bytesPerRow, schema.rollup, maxChunks);
    piles[place].push_back(std::move(slice));
    // Each table keeps to the limit by itself, but where keys are data every one finds new ones.
    if (inventory.types.size() > DataSchema::kMaxColumns) {
      fail(ErrorKind::InvalidInput,
           "The events have more than {} different fields; list those wanted in dimensionsSpec.dimensions",
           DataSchema::kMaxColumns);
    }
  }
};

PartStore::PartStore(const DataSchema& schema, const Tuning& tuning, const IngestContext& context)
    : state_(new State{schema, tuning, context}) {}

PartStore::~PartStore() = default;

void PartStore::add(std::uint64_t place, Table table) {
  if (table.rows == 0) {
    return;
  }
  const auto sorted = RowMerger({std::move(table)}, state_->schema.rollup, RowMerger::Order::ByTime).table();
  const Reservation memory(state_->context.work.memory, "Ingestion", sorted.decodedBytes());
  const auto chunks = chunksOf(sorted, state_->buckets, state_->maxChunks);
  const auto leastRows = std::max<std::size_t>(kBlockRows, sorted.rows / kPiecesPerTable);
  for (auto first = chunks.begin(); first != chunks.end();) {
    const auto begin = first->rows.begin;
    const auto last = std::find_if(
        first, chunks.end() - 1, [&](const ChunkRows& chunk) { return chunk.rows.end - begin >= leastRows; });
    state_->count(sorted, {first, last + 1}, place,
                  state_->pieces.keep(sorted, sequence(last->rows.end - begin, begin)));
    first = last + 1;
  }
}

void PartStore::addStored(std::uint64_t place, const Table& segment) {
  state_->count(segment, chunksOf(segment, state_->buckets, state_->maxChunks), place,
                sliceOf(segment, segment.decodedBytes()));
}

std::vector<SegmentEntry> PartStore::build(SegmentNumbering& numbering) {
  state_->pieces.flush();
  Pile rows;
  for (auto& [place, pile] : std::exchange(state_->piles, {})) {
    std::ranges::move(pile, std::back_inserter(rows));
  }
  return buildSegments(std::move(rows), state_->inventory, state_->schema, state_->tuning, numbering,
                       state_->context);
}

std::vector<SegmentEntry> PartStore::build(Version version) {
  SegmentNumbering numbering{version};
  return build(numbering);
}

}  // namespace henge
