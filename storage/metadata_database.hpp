// The RocksDB database under the metadata tables, and what is done when it fails. It holds only a copy of
// what deep storage has, so its writes are not synced, and a damaged one is replaced.
// Not thread-safe. Every call may block, and throws Unavailable.
#pragma once

#include <memory>

#include "base/file_system.hpp"

namespace rocksdb {
class DB;
class Env;
class Status;
class WriteBatch;
}  // namespace rocksdb

namespace henge {

class MetadataDatabase {
 public:
  /// Reads all of it, and starts afresh if it is damaged. If its disk is too full to open it, it begins empty
  /// and stays in memory, so that the node can start.
  explicit MetadataDatabase(Path folder);

  /// For reading. While a copy of the pointer lives, the database cannot be opened again.
  [[nodiscard]] const std::shared_ptr<rocksdb::DB>& get();

  /// Opens it again if a write has failed, after which RocksDB takes no other.
  void resume();
  void write(rocksdb::WriteBatch& batch);

  /// Leaves it empty, and keeps the old files in a folder beside it.
  void startAfresh(std::string_view damage);

  [[nodiscard]] const Path& folder() const { return folder_; }

 private:
  rocksdb::Status open();

  Path folder_;
  /// Null while it is on disk.
  std::shared_ptr<rocksdb::Env> memory_;
  /// Null if it could not be opened again, even to be read.
  std::shared_ptr<rocksdb::DB> database_;
  /// Why it takes no writes, or empty.
  std::string stoppage_;
};

void checkRocksDb(const rocksdb::Status& status);
[[noreturn]] void failAsDamagedMetadata(std::string_view damage);

}  // namespace henge
