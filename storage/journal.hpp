// The catalog's records as numbered files in deep storage. Creating a record's file is what commits it, and
// only one writer can, which fences a coordinator that has been replaced.
//
// Trimming frees old numbers, so a writer that was frozen can create a stray record there. Whoever has read
// or created a record must therefore list the checkpoints afterwards, and only then believe it.
#pragma once

#include <stop_token>

#include "storage/deep_storage.hpp"
#include "storage/transaction.hpp"

namespace henge {

struct JournalEntry {
  TransactionId transaction;
  /// Drawn at random for each run or term of a coordinator.
  std::uint64_t writer = 0;
  Record record;
  Timestamp time{};
};
HENGE_FIELDS(JournalEntry, transaction, writer, record, time)

/// False if that position is taken. Either way, what is there is durable afterwards.
bool appendToJournal(DeepStorage& storage, const JournalEntry& entry);

/// Null past the end, and where it was trimmed. Throws as readStoredFile does.
std::optional<JournalEntry> readJournal(DeepStorage& storage, Position position);

/// Zero if there is none.
Position lastInJournal(DeepStorage& storage);

/// Only for records that a checkpoint stands for (see checkpoints.hpp).
void trimJournal(DeepStorage& storage, Position keptFrom, const std::stop_token& cancellation);

/// The number that a key's last part begins with. Null if that is not one of twenty digits.
std::optional<Position> positionInKey(std::string_view key);

inline Position following(Position position) {
  return {position.value + 1};
}

}  // namespace henge
