// The catalog's records as numbered files in deep storage. Creating a record's file is what commits it, and
// only one writer can, which fences a coordinator that has been replaced.
#pragma once

#include "storage/deep_storage.hpp"
#include "storage/transaction.hpp"

namespace henge {

struct JournalEntry {
  TransactionId transaction;
  /// Drawn at random by each run of a coordinator.
  std::uint64_t writer = 0;
  Record record;
};
HENGE_FIELDS(JournalEntry, transaction, writer, record)

/// False if that position is taken.
bool appendToJournal(DeepStorage& storage, const JournalEntry& entry);

/// Null past the end. Throws Corrupt.
std::optional<JournalEntry> readJournal(DeepStorage& storage, Position position);

}  // namespace henge
