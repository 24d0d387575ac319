#include "storage/metadata_store.hpp"

#include <rocksdb/db.h>

#include "base/codec.hpp"
#include "base/crash_point.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kMetadataFormat = 1;
/// How far past the journal's end to look for records, which would show that some were lost.
constexpr std::uint64_t kLongestGapFound = 100;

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
constexpr std::string_view kTransactionKeys = "transaction/";

struct Head {
  std::uint32_t format = kMetadataFormat;
  Position position{};
  Version lastVersion{};
  /// Of the record at that position, to tell this store's journal from another's.
  TransactionId transaction{};
};
HENGE_FIELDS(Head, format, position, lastVersion, transaction)

void check(const rocksdb::Status& status) {
  if (!status.ok()) {
    fail(ErrorKind::Unavailable, "The metadata store failed: {}", status.ToString());
  }
}

std::string keyOf(std::string_view prefix, std::string_view id) {
  return std::string(prefix).append(id);
}

std::string sortableTime(Timestamp time) {
  return fmt::format("{:020}", std::max<std::int64_t>(0, toMillis(time)));
}

template <class T>
std::optional<T> getEntry(rocksdb::DB& database, std::string_view prefix, std::string_view id) {
  std::string bytes;
  const auto status = database.Get({}, keyOf(prefix, id), &bytes);
  if (status.IsNotFound()) {
    return std::nullopt;
  }
  check(status);
  return codec::decode<T>(bytes);
}

template <class T>
std::vector<T> listEntries(rocksdb::DB& database, std::string_view prefix, std::string_view from = "") {
  std::vector<T> entries;
  const std::unique_ptr<rocksdb::Iterator> cursor(database.NewIterator({}));
  for (cursor->Seek(keyOf(prefix, from)); cursor->Valid() && cursor->key().starts_with(prefix);
       cursor->Next()) {
    entries.push_back(codec::decode<T>(cursor->value().ToStringView()));
  }
  check(cursor->status());
  return entries;
}

template <class T>
void putEntry(rocksdb::WriteBatch& batch, std::string_view prefix, std::string_view id, const T& value) {
  check(batch.Put(keyOf(prefix, id), codec::encode(value)));
}

void addStreams(rocksdb::WriteBatch& batch, const Record& record) {
  for (const auto& stream : record.streams) {
    putEntry(batch, kStreamKeys, codec::encode(stream.key), stream);
  }
  for (const auto& supervisor : record.supervisors) {
    putEntry(batch, kSupervisorKeys, supervisor.stream.supervisor.value, supervisor);
  }
  for (const auto& id : record.endedSupervisors) {
    check(batch.Delete(keyOf(kSupervisorKeys, id.value)));
  }
  for (const auto& version : record.history) {
    putEntry(batch, kHistoryKeys, fmt::format("{}/{:020}", version.id.value, record.position.value), version);
  }
  for (const auto& attachment : record.attachments) {
    putEntry(batch, kAttachmentKeys, attachment.key, attachment);
  }
  for (const auto& key : record.droppedAttachments) {
    check(batch.Delete(keyOf(kAttachmentKeys, key)));
  }
}

rocksdb::WriteBatch batchFor(const JournalEntry& entry) {
  rocksdb::WriteBatch batch;
  const auto put = [&](std::string_view prefix, std::string_view id, const auto& value) {
    putEntry(batch, prefix, id, value);
  };
  const auto& record = entry.record;
  for (const auto& segment : record.segments) {
    check(batch.Delete(keyOf(kSegmentKeys, segment.file.id.value)));
    if (!segment.visible().empty()) {
      put(kSegmentKeys, segment.file.id.value, segment);
    }
  }
  addStreams(batch, record);
  for (const auto& task : record.tasks) {
    check(batch.Delete(keyOf(kRunningTaskKeys, task.id.value)));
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
    check(batch.Delete(keyOf(kLookupKeys, codec::encode(key))));
  }
  for (const auto& setting : record.settings) {
    setting.second ? put(kSettingKeys, setting.first, setting)
                   : check(batch.Delete(keyOf(kSettingKeys, setting.first)));
  }
  for (const auto& garbage : record.garbage) {
    put(kGarbageKeys, garbage.path, garbage);
  }
  for (const auto& path : record.droppedGarbage) {
    check(batch.Delete(keyOf(kGarbageKeys, path)));
  }
  put(kTransactionKeys, entry.transaction.value, record.position);
  put(kHeadKey, "", Head{kMetadataFormat, record.position, record.lastVersion, entry.transaction});
  return batch;
}

/// A writer that failed half way may have left a record that can be read but would not survive a power loss.
/// Appending it again changes nothing, and makes it durable.
void makeDurable(DeepStorage& journal, const JournalEntry& entry) {
  appendToJournal(journal, entry);
}

/// Writing into a gap would lose what follows it, and later splice two histories together.
void checkJournalEndsAt(DeepStorage& journal, Position last) {
  const Position next{last.value + 1};
  for (std::uint64_t gap = 1; gap <= kLongestGapFound; ++gap) {
    // With the next record there too, it is only that another coordinator is still writing.
    if (readJournal(journal, {next.value + gap}) && !readJournal(journal, next)) {
      fail(ErrorKind::Corrupt, "Record {} is missing from deep storage [{}]", next.value, journal.location());
    }
  }
}

}  // namespace

MetadataStore::MetadataStore(const Path& folder, DeepStorage& journal, std::uint64_t writer)
    : journal_(journal), writer_(writer) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.keep_log_file_num = 2;
  // RocksDB sets disk space aside for a log of this size.
  options.write_buffer_size = 4 * kMiB;
  rocksdb::DB* opened = nullptr;
  check(rocksdb::DB::Open(options, folder.string(), &opened));
  database_.reset(opened);
  load();
  for (auto entry = readJournal(journal_, {catalog_.position.value + 1}); entry;) {
    auto following = readJournal(journal_, {entry->record.position.value + 1});
    if (!following) {
      makeDurable(journal_, *entry);
    }
    apply(*entry);
    entry = std::move(following);
  }
  checkJournalEndsAt(journal_, catalog_.position);
}

MetadataStore::~MetadataStore() = default;

void MetadataStore::load() {
  const auto head = getEntry<Head>(*database_, kHeadKey, "");
  if (!head) {
    return;
  }
  if (head->format != kMetadataFormat) {
    fail(ErrorKind::Corrupt, "The metadata in [{}] has format version {}, and this release reads version {}",
         database_->GetName(), head->format, kMetadataFormat);
  }
  if (const auto last = readJournal(journal_, head->position);
      !last || last->transaction != head->transaction) {
    fail(ErrorKind::Corrupt,
         "The metadata in [{}] was not written with deep storage [{}]; check --deep-storage",
         database_->GetName(), journal_.location());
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
                  .attachments = listEntries<Attachment>(*database_, kAttachmentKeys)});
}

Record MetadataStore::commit(const Transaction& transaction, Timestamp now) {
  const auto failAsDeposed = [&] {
    fail(ErrorKind::Unavailable, "Another coordinator has taken over deep storage [{}]", journal_.location());
  };
  while (const auto unapplied = readJournal(journal_, {catalog_.position.value + 1})) {
    // A refusal based on an outdated catalog would be taken as final.
    if (unapplied->writer != writer_) {
      failAsDeposed();
    }
    // An append that reported failure has taken effect after all.
    makeDurable(journal_, *unapplied);
    apply(*unapplied);
  }
  if (const auto position = getEntry<Position>(*database_, kTransactionKeys, transaction.id.value)) {
    if (auto earlier = readJournal(journal_, *position)) {
      return std::move(earlier->record);
    }
    fail(ErrorKind::Corrupt, "Record {} is missing from deep storage [{}]", position->value,
         journal_.location());
  }
  if (const auto* submit = std::get_if<SubmitTask>(&transaction.change);
      submit && findTask(submit->task.id)) {
    fail(ErrorKind::Conflict, "Task [{}] already exists", submit->task.id.value);
  }
  JournalEntry entry{transaction.id, writer_, decide(catalog_, transaction.change, now)};
  const auto publishingStep = [&](std::string_view name) {
    if (std::holds_alternative<AppendGeneration>(transaction.change)) {
      crashPoint(name);
    }
  };
  publishingStep("before-journal");
  if (!appendToJournal(journal_, entry)) {
    failAsDeposed();
  }
  publishingStep("after-journal");
  apply(entry);
  publishingStep("after-catalog");
  return std::move(entry.record);
}

void MetadataStore::apply(const JournalEntry& entry) {
  auto batch = batchFor(entry);
  check(database_->Write({}, &batch));
  catalog_.apply(entry.record);
}

std::optional<TaskEntry> MetadataStore::findTask(const TaskId& id) const {
  auto running = getEntry<TaskEntry>(*database_, kRunningTaskKeys, id.value);
  return running ? running : getEntry<TaskEntry>(*database_, kEndedTaskKeys, id.value);
}

std::vector<TaskEntry> MetadataStore::listTasks(Timestamp since) const {
  auto tasks = entriesOf(catalog_.tasks);
  for (const auto& id : listEntries<TaskId>(*database_, kTaskEndKeys, sortableTime(since))) {
    tasks.push_back(getEntry<TaskEntry>(*database_, kEndedTaskKeys, id.value).value());
  }
  return tasks;
}

std::vector<SupervisorVersion> MetadataStore::listHistory(const std::optional<SupervisorId>& id) const {
  return listEntries<SupervisorVersion>(*database_, keyOf(kHistoryKeys, id ? id->value + '/' : ""));
}

std::optional<std::string> MetadataStore::findTaskSpec(const TaskId& id) const {
  return getEntry<std::string>(*database_, kTaskSpecKeys, id.value);
}

}  // namespace henge
