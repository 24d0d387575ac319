#include "storage/metadata_tables.hpp"

#include <rocksdb/db.h>

#include "base/codec.hpp"
#include "storage/metadata_database.hpp"

namespace henge {
namespace {

// Keys are one of these, then the entry's id.
constexpr std::string_view kHeadKey = "head";
constexpr std::string_view kSegmentKeys = "segment/";
constexpr std::string_view kStreamKeys = "stream/";
constexpr std::string_view kRunningTaskKeys = "running-task/";
constexpr std::string_view kEndedTaskKeys = "ended-task/";
/// Then the time, and the id. A list of recent tasks thus reads none of the earlier years' tasks.
constexpr std::string_view kTaskEndKeys = "task-end/";
constexpr std::string_view kTaskSpecKeys = "task-spec/";
constexpr std::string_view kSupervisorKeys = "supervisor/";
/// Then the id, a slash, which no id holds, and the record's number.
constexpr std::string_view kHistoryKeys = "supervisor-history/";
constexpr std::string_view kAttachmentKeys = "attachment/";
constexpr std::string_view kLookupKeys = "lookup/";
constexpr std::string_view kSettingKeys = "setting/";
constexpr std::string_view kGarbageKeys = "garbage/";
constexpr std::string_view kHoldKeys = "hold/";
constexpr std::string_view kTransactionKeys = "transaction/";
// These two are followed by a record's number.
constexpr std::string_view kCommitKeys = "commit/";
constexpr std::string_view kReplyKeys = "reply/";
constexpr std::string_view kPastAllKeys = "~";

/// Which transaction a record was, and when.
using CommitEntry = std::pair<TransactionId, Timestamp>;

std::string keyOf(std::string_view prefix, std::string_view id) {
  return std::string(prefix).append(id);
}

std::string sortableTime(Timestamp time) {
  return fmt::format("{:020}", std::max<std::int64_t>(0, toMillis(time)));
}

std::string sortablePosition(Position position) {
  return fmt::format("{:020}", position.value);
}

std::optional<std::string> getBytes(MetadataDatabase& database, std::string_view prefix,
                                    std::string_view id) {
  std::string bytes;
  const auto status = database.get()->Get({}, keyOf(prefix, id), &bytes);
  if (status.IsNotFound()) {
    return std::nullopt;
  }
  checkRocksDb(status);
  return bytes;
}

template <class T>
std::optional<T> getEntry(MetadataDatabase& database, std::string_view prefix, std::string_view id) {
  const auto bytes = getBytes(database, prefix, id);
  return bytes ? std::optional(codec::decode<T>(*bytes)) : std::nullopt;
}

template <class T>
std::vector<T> listEntries(MetadataDatabase& database, std::string_view prefix, std::string_view from = "") {
  std::vector<T> entries;
  const std::unique_ptr<rocksdb::Iterator> cursor(database.get()->NewIterator({}));
  for (cursor->Seek(keyOf(prefix, from)); cursor->Valid() && cursor->key().starts_with(prefix);
       cursor->Next()) {
    entries.push_back(codec::decode<T>(cursor->value().ToStringView()));
  }
  checkRocksDb(cursor->status());
  return entries;
}

template <class T>
void putEntry(rocksdb::WriteBatch& batch, std::string_view prefix, std::string_view id, const T& value) {
  checkRocksDb(batch.Put(keyOf(prefix, id), codec::encode(value)));
}

void addStreams(rocksdb::WriteBatch& batch, const Record& record) {
  for (const auto& stream : record.streams) {
    putEntry(batch, kStreamKeys, codec::encode(stream.key), stream);
  }
  for (const auto& supervisor : record.supervisors) {
    putEntry(batch, kSupervisorKeys, supervisor.stream.supervisor.value, supervisor);
  }
  for (const auto& id : record.endedSupervisors) {
    checkRocksDb(batch.Delete(keyOf(kSupervisorKeys, id.value)));
  }
  for (const auto& version : record.history) {
    putEntry(batch, kHistoryKeys, fmt::format("{}/{:020}", version.id.value, record.position.value), version);
  }
  for (const auto& attachment : record.attachments) {
    putEntry(batch, kAttachmentKeys, attachment.key, attachment);
  }
  for (const auto& key : record.droppedAttachments) {
    checkRocksDb(batch.Delete(keyOf(kAttachmentKeys, key)));
  }
}

void addFileLifetimes(rocksdb::WriteBatch& batch, const Record& record) {
  for (const auto& garbage : record.garbage) {
    putEntry(batch, kGarbageKeys, garbage.path, garbage);
  }
  for (const auto& path : record.droppedGarbage) {
    checkRocksDb(batch.Delete(keyOf(kGarbageKeys, path)));
  }
  for (const auto& hold : record.holds) {
    putEntry(batch, kHoldKeys, hold.holder, hold);
  }
  for (const auto& holder : record.droppedHolds) {
    checkRocksDb(batch.Delete(keyOf(kHoldKeys, holder)));
  }
}

rocksdb::WriteBatch batchFor(const Record& record) {
  rocksdb::WriteBatch batch;
  const auto put = [&](std::string_view prefix, std::string_view id, const auto& value) {
    putEntry(batch, prefix, id, value);
  };
  for (const auto& segment : record.segments) {
    checkRocksDb(batch.Delete(keyOf(kSegmentKeys, segment.file.id.value)));
    if (!segment.visible().empty()) {
      put(kSegmentKeys, segment.file.id.value, segment);
    }
  }
  addStreams(batch, record);
  for (const auto& task : record.tasks) {
    checkRocksDb(batch.Delete(keyOf(kRunningTaskKeys, task.id.value)));
    put(task.state == TaskState::Running ? kRunningTaskKeys : kEndedTaskKeys, task.id.value, task);
    if (task.state != TaskState::Running) {
      put(kTaskEndKeys, sortableTime(task.ended) + task.id.value, task.id);
    }
  }
  for (const auto& [task, spec] : record.taskSpecs) {
    put(kTaskSpecKeys, task.value, spec);
  }
  for (const auto& lookup : record.lookups) {
    put(kLookupKeys, codec::encode(lookup.key), lookup);
  }
  for (const auto& key : record.droppedLookups) {
    checkRocksDb(batch.Delete(keyOf(kLookupKeys, codec::encode(key))));
  }
  for (const auto& setting : record.settings) {
    setting.second ? put(kSettingKeys, setting.first, setting)
                   : checkRocksDb(batch.Delete(keyOf(kSettingKeys, setting.first)));
  }
  addFileLifetimes(batch, record);
  return batch;
}

/// Remembers the entry's transaction, and forgets the one that is then too old.
void addTransaction(rocksdb::WriteBatch& batch, MetadataHead& head, const JournalEntry& entry,
                    MetadataDatabase& database, std::uint64_t kept) {
  putEntry(batch, kTransactionKeys, entry.transaction.value, head.position);
  putEntry(batch, kCommitKeys, sortablePosition(head.position), CommitEntry(entry.transaction, entry.time));
  const auto oldest = sortablePosition({head.position.value - std::min(kept, head.position.value)});
  if (const auto forgotten = getEntry<CommitEntry>(database, kCommitKeys, oldest)) {
    checkRocksDb(batch.Delete(keyOf(kTransactionKeys, forgotten->first.value)));
    checkRocksDb(batch.Delete(keyOf(kCommitKeys, oldest)));
    head.forgottenUpTo = forgotten->second;
  }
}

/// Likewise. The latest is kept whatever its size.
void addReply(rocksdb::WriteBatch& batch, MetadataHead& head, Record record, MetadataDatabase& database,
              const MetadataLimits& limits) {
  record.taskSpecs.clear();
  const auto bytes = codec::encode(record);
  checkRocksDb(batch.Put(keyOf(kReplyKeys, sortablePosition(head.position)), bytes));
  head.replyBytes += bytes.size();
  while (head.firstReply < head.position && (head.replyBytes > limits.replyBytes ||
                                             head.position.value - head.firstReply.value >= limits.replies)) {
    const auto oldest = sortablePosition(std::exchange(head.firstReply, following(head.firstReply)));
    head.replyBytes -= getBytes(database, kReplyKeys, oldest).value_or("").size();
    checkRocksDb(batch.Delete(keyOf(kReplyKeys, oldest)));
  }
}

/// Null if there is none. Throws Conflict if a later release wrote it.
std::optional<MetadataHead> readHead(MetadataDatabase& database) {
  const auto stored = getBytes(database, kHeadKey, "");
  if (!stored) {
    return std::nullopt;
  }
  // Whatever fields a later head has, it begins with their count and its format.
  const auto format = codec::decode<std::pair<std::uint64_t, std::uint32_t>>(*stored).second;
  if (format != MetadataHead::kFormat) {
    fail(ErrorKind::Conflict, "The metadata in [{}] has format version {}, and this release reads version {}",
         database.folder().string(), format, MetadataHead::kFormat);
  }
  return codec::decode<MetadataHead>(*stored);
}

/// RocksDB takes a manifest whose end is damaged for one that a crash cut short. It may then lack some
/// writes, and have later ones.
bool hasGap(MetadataDatabase& database, std::uint64_t kept) {
  const auto head = readHead(database);
  if (!head) {
    return false;
  }
  const auto known = std::min(kept, head->position.value);
  const auto first = sortablePosition({head->position.value - known + 1});
  return listEntries<CommitEntry>(database, kCommitKeys, first).size() != known;
}

}  // namespace

MetadataTables::MetadataTables(const Path& folder, const MetadataLimits& limits)
    : limits_(limits), database_(std::make_unique<MetadataDatabase>(folder)) {
  if (hasGap(*database_, limits_.transactionIds)) {
    database_->startAfresh("It lacks some of its records");
  }
  load();
}

MetadataTables::~MetadataTables() = default;

void MetadataTables::load() {
  const auto head = readHead(*database_);
  if (!head) {
    // A restore may have been cut short.
    clear();
    return;
  }
  const auto settings =
      listEntries<std::pair<std::string, std::optional<std::string>>>(*database_, kSettingKeys);
  catalog_.apply({.position = head->position,
                  .lastVersion = head->lastVersion,
                  .segments = listEntries<SegmentEntry>(*database_, kSegmentKeys),
                  .streams = listEntries<StreamEntry>(*database_, kStreamKeys),
                  .tasks = listEntries<TaskEntry>(*database_, kRunningTaskKeys),
                  .supervisors = listEntries<SupervisorEntry>(*database_, kSupervisorKeys),
                  .lookups = listEntries<LookupEntry>(*database_, kLookupKeys),
                  .settings = {settings.begin(), settings.end()},
                  .garbage = listEntries<Garbage>(*database_, kGarbageKeys),
                  .attachments = listEntries<Attachment>(*database_, kAttachmentKeys),
                  .overlordTerm = head->overlordTerm,
                  .holds = listEntries<FileHold>(*database_, kHoldKeys)});
  head_ = *head;
}

void MetadataTables::clear() {
  database_->resume();
  rocksdb::WriteBatch batch;
  checkRocksDb(batch.DeleteRange("", kPastAllKeys));
  database_->write(batch);
  head_ = {};
  catalog_ = {};
}

void MetadataTables::apply(const JournalEntry& entry) {
  database_->resume();
  auto head = getEntry<MetadataHead>(*database_, kHeadKey, "").value_or(MetadataHead());
  if (head.position != head_.position) {
    failAsDamagedMetadata("It has lost its latest records");
  }
  const auto& record = entry.record;
  head.position = record.position;
  head.lastVersion = record.lastVersion;
  head.transaction = entry.transaction;
  head.firstWriter = record.position.value == 1 ? entry.writer : head.firstWriter;
  head.overlordTerm = std::max(head.overlordTerm, record.overlordTerm);
  auto batch = batchFor(record);
  addTransaction(batch, head, entry, *database_, limits_.transactionIds);
  addReply(batch, head, record, *database_, limits_);
  putEntry(batch, kHeadKey, "", head);
  database_->write(batch);
  head_ = std::move(head);
  catalog_.apply(record);
}

MetadataDump MetadataTables::dump() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  // An iterator sees the database as it was when it was made.
  const auto& database = database_->get();
  const std::shared_ptr<rocksdb::Iterator> cursor(
      database->NewIterator(options), [database](const rocksdb::Iterator* ended) { delete ended; });
  cursor->SeekToFirst();
  const auto nextPiece = [cursor, limit = limits_.pieceBytes]() -> std::optional<Blob> {
    ByteWriter piece;
    for (; cursor->Valid() && piece.size() < limit; cursor->Next()) {
      if (cursor->key().ToStringView() != kHeadKey) {
        piece.sized(cursor->key().ToStringView());
        piece.sized(cursor->value().ToStringView());
      }
    }
    checkRocksDb(cursor->status());
    return piece.size() == 0 ? std::nullopt : std::optional(Blob(piece.take()));
  };
  return {head_, nextPiece};
}

void MetadataTables::restore(const MetadataDump& dump) {
  clear();
  try {
    while (const auto piece = dump.nextPiece()) {
      rocksdb::WriteBatch batch;
      for (ByteReader entries(piece->bytes()); entries.remaining() > 0;) {
        const auto key = entries.sized();
        checkRocksDb(batch.Put(key, entries.sized()));
      }
      database_->write(batch);
    }
    // After a crash RocksDB has its writes up to some point, so if it has the head, it has all.
    rocksdb::WriteBatch last;
    putEntry(last, kHeadKey, "", dump.head);
    database_->write(last);
    load();
  } catch (...) {
    clear();
    throw;
  }
}

std::string MetadataTables::location() const {
  return database_->folder().string();
}

std::optional<Position> MetadataTables::findTransaction(const TransactionId& id) const {
  return getEntry<Position>(*database_, kTransactionKeys, id.value);
}

std::optional<Record> MetadataTables::findReply(Position position) const {
  return getEntry<Record>(*database_, kReplyKeys, sortablePosition(position));
}

std::optional<TaskEntry> MetadataTables::findTask(const TaskId& id) const {
  auto running = getEntry<TaskEntry>(*database_, kRunningTaskKeys, id.value);
  return running ? running : getEntry<TaskEntry>(*database_, kEndedTaskKeys, id.value);
}

std::vector<TaskEntry> MetadataTables::listTasks(Timestamp since) const {
  auto tasks = entriesOf(catalog_.tasks);
  for (const auto& id : listEntries<TaskId>(*database_, kTaskEndKeys, sortableTime(since))) {
    tasks.push_back(getEntry<TaskEntry>(*database_, kEndedTaskKeys, id.value).value());
  }
  return tasks;
}

std::vector<SupervisorVersion> MetadataTables::listHistory(const std::optional<SupervisorId>& id) const {
  return listEntries<SupervisorVersion>(*database_, keyOf(kHistoryKeys, id ? id->value + '/' : ""));
}

std::optional<std::string> MetadataTables::findTaskSpec(const TaskId& id) const {
  return getEntry<std::string>(*database_, kTaskSpecKeys, id.value);
}

}  // namespace henge
