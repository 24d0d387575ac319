// What the journal's records add up to: everything in RocksDB, and the live entries also in memory.
// Not thread-safe; every call may block.
#pragma once

#include <functional>

#include "storage/journal.hpp"

namespace henge {

class MetadataDatabase;

struct MetadataLimits {
  static constexpr std::uint64_t kDefaultCheckpointRecords = 1000;

  /// From one checkpoint to the next.
  std::uint64_t checkpointRecords = kDefaultCheckpointRecords;
  /// A checkpoint's piece ends with the entry that fills it.
  std::size_t pieceBytes = 8 * kMiB;
  /// How many of the latest transactions are known by their ids.
  std::uint64_t transactionIds = 100'000;
  /// The latest records are kept within both of these, to answer a transaction that is sent again.
  std::uint64_t replies = 2000;
  std::uint64_t replyBytes = 16 * kMiB;
};

/// Stored (see fields.hpp).
struct MetadataHead {
  static constexpr std::uint32_t kFormat = 1;

  std::uint32_t format = kFormat;
  Position position{};
  Version lastVersion{};
  /// Of the record at that position, to tell this store's journal from another's.
  TransactionId transaction{};
  /// Of the first record, to do so once that one is trimmed.
  std::uint64_t firstWriter = 0;
  Position overlordTerm{};
  Position firstReply{1};
  std::uint64_t replyBytes = 0;
  /// When the latest transaction whose id is no longer known was committed.
  Timestamp forgottenUpTo{};
};
HENGE_FIELDS(MetadataHead, format, position, lastVersion, transaction, firstWriter, overlordTerm, firstReply,
             replyBytes, forgottenUpTo)

/// All of the tables at one position.
struct MetadataDump {
  MetadataHead head;
  /// Null after the last.
  std::function<std::optional<Blob>()> nextPiece;
};

class MetadataTables {
 public:
  /// If the folder's files are damaged, the tables begin empty.
  MetadataTables(const Path& folder, const MetadataLimits& limits);
  MetadataTables(const MetadataTables&) = delete;
  MetadataTables& operator=(const MetadataTables&) = delete;
  ~MetadataTables();

  void apply(const JournalEntry& entry);

  /// Later changes do not show in it, and another thread may read it meanwhile. It must not outlive this.
  [[nodiscard]] MetadataDump dump() const;
  /// Replaces everything. A failure or a crash on the way leaves the tables empty.
  void restore(const MetadataDump& dump);

  [[nodiscard]] const MetadataHead& head() const { return head_; }
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  /// For messages.
  [[nodiscard]] std::string location() const;

  /// Running or ended.
  [[nodiscard]] std::optional<TaskEntry> findTask(const TaskId& id) const;
  [[nodiscard]] std::optional<std::string> findTaskSpec(const TaskId& id) const;
  /// Those that have not ended, then those that ended since.
  [[nodiscard]] std::vector<TaskEntry> listTasks(Timestamp since) const;
  /// Of one supervisor or of all, each one's oldest first.
  [[nodiscard]] std::vector<SupervisorVersion> listHistory(const std::optional<SupervisorId>& id) const;

  // These know only of recent ones.
  [[nodiscard]] std::optional<Position> findTransaction(const TransactionId& id) const;
  /// Without its task specs.
  [[nodiscard]] std::optional<Record> findReply(Position position) const;

 private:
  void load();
  void clear();

  MetadataLimits limits_;
  std::unique_ptr<MetadataDatabase> database_;
  MetadataHead head_;
  Catalog catalog_;
};

}  // namespace henge
