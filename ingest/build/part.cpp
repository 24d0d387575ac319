#include "ingest/build/part.hpp"

#include "ingest/build/row_merger.hpp"
#include "segment/segment_reader.hpp"
#include "segment/segment_writer.hpp"

namespace henge {
namespace {

/// Merging larger parts would hold up the next batch, and queries gain little by it.
constexpr std::size_t kSmallPartBytes = 4 * kMiB;

constexpr std::string_view kPersistedRows = "persisted rows";

/// As a segment without bitmaps.
std::string encodeForMerging(const Table& table) {
  SegmentWriter writer(std::string(kPersistedRows), table.rows, SegmentWriter::Bitmaps::Skip);
  for (const auto& [name, column] : table.columns) {
    writer.add(name, *column);
  }
  return writer.finish();
}

}  // namespace

Part makePart(std::vector<Table> tables, const RollupSpec& rollup, MemoryBudget& memory) {
  auto table = RowMerger(std::move(tables), rollup).table();
  const auto bytes = table.decodedBytes();
  return {std::move(table), bytes, std::make_shared<Reservation>(memory, "Ingestion", bytes)};
}

PartTotals totalsOf(std::span<const Part> parts) {
  PartTotals totals;
  for (const auto& part : parts) {
    totals.rows += part.table.rows;
    totals.rowsInMemory += part.inMemory() ? part.table.rows : 0;
    totals.bytesInMemory += part.inMemory() ? part.decodedBytes : 0;
  }
  return totals;
}

void mergeSmallParts(std::vector<Part>& parts, const RollupSpec& rollup, MemoryBudget& memory) {
  auto first = parts.end();
  std::size_t rows = 0;
  std::size_t columns = 0;
  for (std::size_t bytes = 0; first != parts.begin(); bytes += first->decodedBytes) {
    const auto& earlier = *std::prev(first);
    rows += earlier.table.rows;
    columns = std::max(columns, earlier.table.columns.size());
    // A long part would be padded with all the columns of a wide one.
    const auto paddedBytes = rows * columns * sizeof(std::uint32_t);
    if (!earlier.inMemory() || std::max(earlier.decodedBytes + bytes, paddedBytes) > kSmallPartBytes ||
        (bytes > 0 && earlier.decodedBytes > 2 * bytes)) {
      break;
    }
    --first;
  }
  if (parts.end() - first < 2) {
    return;
  }
  std::vector<Table> tables;
  std::ranges::transform(first, parts.end(), std::back_inserter(tables), &Part::table);
  *first = makePart(std::move(tables), rollup, memory);
  parts.erase(std::next(first), parts.end());
}

void persistParts(std::span<Part> parts, const IngestContext& context) {
  std::string file;
  std::vector<std::pair<Part*, std::size_t>> ends;
  for (auto& part : parts) {
    if (part.inMemory()) {
      context.work.throwIfStopped();
      file += encodeForMerging(part.table);
      ends.emplace_back(&part, file.size());
    }
  }
  if (ends.empty()) {
    return;
  }
  const auto mapped = spillToDisk(context.files, context.spillFolder, file);
  std::size_t begin = 0;
  for (const auto& [part, end] : ends) {
    part->table = openSegment(mapped.slice(begin, end - begin), kPersistedRows, context.work.memory).table;
    part->memory = nullptr;
    begin = end;
  }
}

}  // namespace henge
