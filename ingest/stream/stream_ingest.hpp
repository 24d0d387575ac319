// The steps of stream ingestion that take time. A peon runs them off its own thread.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/stream/message_batch.hpp"
#include "ingest/stream/receipts.hpp"
#include "ingest/stream/rejects.hpp"

namespace henge {

/// What a leader made of a MessageBatch. Followers take it as it is, so all replicas hold the same rows even
/// where parsing depends on the clock.
struct ParsedBatch {
  Partition partition{};
  Offset from{};
  Offset to{};
  std::vector<Table> tables{};
  RowReport rows{};
  std::optional<LostRange> lost{};
  std::optional<Receipt> receipt{};
  /// What replaying it from a push log would cost.
  std::uint64_t logBytes = 0;
  Rejects rejects{};
};
HENGE_FIELDS(ParsedBatch, partition, from, to, tables, rows, lost, receipt, logBytes, rejects)

RowReport reportOf(std::span<const ParsedBatch> batches);

/// Parses the batches on all cores, and adds their rows to `parts`.
std::vector<ParsedBatch> ingestBatches(std::span<const MessageBatch> batches, std::vector<Part>& parts,
                                       const StreamSpec& spec, const WorkContext& work);

/// Adds the rows that another peon parsed.
void adoptBatches(std::span<const ParsedBatch> batches, std::vector<Part>& parts, const RollupSpec& rollup,
                  MemoryBudget& memory);

}  // namespace henge
