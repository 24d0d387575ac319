// Rows on their way to a segment: sorted, rolled up, and queryable through the same interface as segments.
#pragma once

#include "ingest/context.hpp"
#include "segment/table.hpp"

namespace henge {

/// Immutable and cheap to copy, so a list of parts is a snapshot. It may span several segments' intervals.
struct Part {
  Table table;
  std::size_t decodedBytes = 0;
  /// Null once the rows are on disk.
  std::shared_ptr<Reservation> memory{};

  [[nodiscard]] bool inMemory() const { return memory != nullptr; }
};

Part makePart(std::vector<Table> tables, const RollupSpec& rollup, MemoryBudget& memory);

struct PartTotals {
  std::uint64_t rows = 0;
  std::uint64_t rowsInMemory = 0;
  std::uint64_t bytesInMemory = 0;
};

PartTotals totalsOf(std::span<const Part> parts);

/// Merges the last parts while they are small and of like size. A trickle of events thus makes few parts,
/// and each row is copied a logarithmic number of times.
void mergeSmallParts(std::vector<Part>& parts, const RollupSpec& rollup, MemoryBudget& memory);

/// Moves those that are in memory into one file without a name. After a crash the source is read again.
void persistParts(std::span<Part> parts, const IngestContext& context);

}  // namespace henge
