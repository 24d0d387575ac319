#include "storage/metadata_database.hpp"

#include <rocksdb/db.h>
#include <rocksdb/env.h>

#include "base/bytes.hpp"
#include "base/full_disk.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

/// RocksDB's own log file grows without end, and once a write to it has failed, as on a full disk, the next
/// one trips an assertion that Debian's build has kept. Every failure also comes as a status.
class SilentRocksDbLog final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*values*/) override {}
};

/// RocksDB's own recovery from a full disk trips the same assertion, on its write-ahead log.
class NoRocksDbRecovery final : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* recovers) override {
    *recovers = false;
  }
};

rocksdb::Options metadataDatabaseOptions() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.info_log = std::make_shared<SilentRocksDbLog>();
  options.stats_dump_period_sec = 0;
  options.listeners = {std::make_shared<NoRocksDbRecovery>()};
  options.max_bgerror_resume_count = 0;
  // RocksDB sets disk space aside for a log of this size.
  options.write_buffer_size = 4 * kMiB;
  // In a table's block, a large spec or lookup would be unpacked for every search of a key beside it.
  options.enable_blob_files = true;
  options.min_blob_size = 64 * kKiB;
  options.enable_blob_garbage_collection = true;
  return options;
}

[[noreturn]] void failAsBrokenMetadata(std::string_view cause) {
  fail(ErrorKind::Unavailable, "The metadata store failed: {}", cause);
}

}  // namespace

MetadataDatabase::MetadataDatabase(Path folder) : folder_(std::move(folder)) {
  auto status = open();
  if (tellsOfFullDisk(status.ToString())) {
    log::warning("The metadata is rebuilt in memory, and kept there until the next start: {}",
                 status.ToString());
    memory_.reset(rocksdb::NewMemEnv(rocksdb::Env::Default()));
    status = open();
  }
  if (status.ok()) {
    // Otherwise a block is checked only when it is read, which for an old task may be in a checkpoint.
    status = database_->VerifyChecksum();
  }
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotSupported()) {
    startAfresh(status.ToString());
  } else {
    checkRocksDb(status);
  }
}

rocksdb::Status MetadataDatabase::open() {
  database_.reset();
  rocksdb::DB* opened = nullptr;
  auto options = metadataDatabaseOptions();
  options.env = memory_ ? memory_.get() : options.env;
  auto status = rocksdb::DB::Open(options, folder_.string(), &opened);
  database_.reset(opened);
  stoppage_ = status.ok() ? "" : status.ToString();
  return status;
}

void MetadataDatabase::startAfresh(std::string_view damage) {
  database_.reset();
  const auto aside = folder_.string() + ".damaged";
  log::warning("The metadata in [{}] is damaged, so it is moved to [{}] and rebuilt from deep storage: {}",
               folder_.string(), aside, damage);
  std::error_code problem;
  std::filesystem::remove_all(aside, problem);
  std::filesystem::rename(folder_, aside, problem);
  if (problem) {
    failAsBrokenMetadata(fmt::format("Cannot move it to [{}]: {}", aside, problem.message()));
  }
  checkRocksDb(open());
}

const std::shared_ptr<rocksdb::DB>& MetadataDatabase::get() {
  if (!database_) {
    // Opening it to write may fail for the same reason as the write did, and reads are to go on meanwhile.
    rocksdb::DB* opened = nullptr;
    checkRocksDb(rocksdb::DB::OpenForReadOnly(metadataDatabaseOptions(), folder_.string(), &opened));
    database_.reset(opened);
  }
  return database_;
}

void MetadataDatabase::resume() {
  if (stoppage_.empty()) {
    return;
  }
  if (database_.use_count() > 1) {
    failAsBrokenMetadata(stoppage_);
  }
  checkRocksDb(open());
}

void MetadataDatabase::write(rocksdb::WriteBatch& batch) {
  const auto status = get()->Write({}, &batch);
  if (!status.ok()) {
    stoppage_ = status.ToString();
  }
  checkRocksDb(status);
}

void checkRocksDb(const rocksdb::Status& status) {
  if (status.IsCorruption()) {
    failAsDamagedMetadata(status.ToString());
  }
  if (!status.ok()) {
    failAsBrokenMetadata(status.ToString());
  }
}

/// Not Corrupt, since a commit that meets it may be in the journal already.
void failAsDamagedMetadata(std::string_view damage) {
  fail(ErrorKind::Unavailable,
       "The metadata store is damaged; restart its node, which then rebuilds it from deep storage: {}",
       damage);
}

}  // namespace henge
