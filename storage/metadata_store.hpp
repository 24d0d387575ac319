// The catalog, behind its journal. Deep storage is the truth: the tables are brought up to date from its
// checkpoints and records, and are rebuilt from them if lost. Opened once by a process. Thread-safe; calls
// take turns, and may block unless they say otherwise.
//
// A term is the right to write. Opening the store begins term zero, which serves a lone coordinator, and
// takeOver() begins another. It ends for good at the first sign of another writer.
#pragma once

#include <atomic>
#include <mutex>

#include "storage/checkpoints.hpp"

namespace henge {

class MetadataStore {
 public:
  MetadataStore(const Path& folder, DeepStorage& storage, std::uint64_t writer,
                const MetadataLimits& limits = {});

  /// Applies what other writers have committed.
  void catchUp();

  /// Ends every earlier term, in this process and others, and returns the new one. `writer` is drawn anew.
  Position takeOver(std::uint64_t writer, Timestamp now);

  /// The record, also if this transaction was committed before. Throws what decide() throws, or Unavailable
  /// if it may yet have been committed or the term is over.
  Record commit(const Transaction& transaction, Timestamp now, Position term = {});

  /// Calls `reader` with the tables. Throws Unavailable if the term is known to be over.
  template <class Reader>
  auto read(const Reader& reader, Position term = {}) const {
    const std::scoped_lock lock(mutex_);
    requireTerm(term);
    return reader(tables_);
  }

  /// Asks deep storage, and throws Unavailable if the term is over. Holds up no other call if it is not.
  void confirmTerm(Position term);

  /// Writes a checkpoint and trims the journal. Other calls go on meanwhile.
  void checkpoint(const std::stop_token& cancellation, Position term = {});

  /// Removes what the writers of earlier terms left half written. Not while a checkpoint is written.
  void removeLeftovers(Position term = {});

  /// A copy, whoever leads.
  [[nodiscard]] Catalog catalog() const;

  // These never block.
  [[nodiscard]] Position position() const { return position_; }
  /// As far as is known.
  [[nodiscard]] bool leads(Position term) const { return term_.load() == term; }
  [[nodiscard]] bool isCheckpointDue() const;

 private:
  static constexpr Position kNoTerm{UINT64_MAX};

  void checkBelongsToStorage();
  bool standsInForLastRecord();
  void followToEnd();
  void follow();
  bool restoreFrom(Position earliest, CheckpointListing listing);
  std::optional<Error> tryToRestore(const CheckpointName& name);
  std::optional<Position> raceForTerm(Timestamp now);
  std::optional<Record> findEarlierReply(const Transaction& transaction);
  [[nodiscard]] Record decideOn(const Transaction& transaction, Timestamp now) const;
  bool append(const JournalEntry& entry, const Change& change);
  bool applyOwnUnacknowledged();
  void checkNoCheckpointIsAhead();
  CheckpointListing lookAtCheckpoints();
  void apply(const JournalEntry& entry);
  void requireTerm(Position term) const;
  [[noreturn]] void failAsDeposed() const;
  [[noreturn]] void failAsForeign() const;

  DeepStorage& storage_;
  std::uint64_t checkpointRecords_;
  mutable std::mutex mutex_;
  std::uint64_t writer_;
  MetadataTables tables_;
  std::atomic<Position> term_ = kNoTerm;
  std::atomic<Position> position_;
  std::atomic<Position> newestCheckpoint_;
};

}  // namespace henge
