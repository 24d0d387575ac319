// The catalog in RocksDB, behind its journal. The journal is the truth: RocksDB is brought up to date from
// it on opening, and is rebuilt from it if lost. Not thread-safe; every call may block.
#pragma once

#include "storage/journal.hpp"

namespace rocksdb {
class DB;
}

namespace henge {

class MetadataStore {
 public:
  MetadataStore(const Path& folder, DeepStorage& journal, std::uint64_t writer);
  MetadataStore(const MetadataStore&) = delete;
  MetadataStore& operator=(const MetadataStore&) = delete;
  ~MetadataStore();

  /// The record, also if this transaction was committed before. Throws what decide() throws, or Unavailable
  /// if it may yet have been committed.
  Record commit(const Transaction& transaction, Timestamp now);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }

  /// Running or ended.
  [[nodiscard]] std::optional<TaskEntry> findTask(const TaskId& id) const;
  [[nodiscard]] std::optional<std::string> findTaskSpec(const TaskId& id) const;
  /// Those that have not ended, then those that ended since.
  [[nodiscard]] std::vector<TaskEntry> listTasks(Timestamp since) const;
  /// Of one supervisor or of all, each one's oldest first.
  [[nodiscard]] std::vector<SupervisorVersion> listHistory(const std::optional<SupervisorId>& id) const;

 private:
  void load();
  void apply(const JournalEntry& entry);

  DeepStorage& journal_;
  std::uint64_t writer_;
  std::unique_ptr<rocksdb::DB> database_;
  Catalog catalog_;
};

}  // namespace henge
