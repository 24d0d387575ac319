#include "storage/metadata_store.hpp"

#include "base/codec.hpp"
#include "base/crash_point.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

// How much is read ahead, so that one listing of the checkpoints vouches for many records.
constexpr std::size_t kMaxReplayRecords = 256;
constexpr std::size_t kMaxReplayBytes = 32 * kMiB;
/// A writer that commits without pause is asked to stop by other means; this only bounds the wait.
constexpr int kMaxTakeOverRaces = 20;

struct Replay {
  std::vector<JournalEntry> entries{};
  bool reachesEnd = false;
};

Replay readJournalAfter(DeepStorage& storage, Position position) {
  Replay replay;
  for (std::size_t bytes = 0;
       !replay.reachesEnd && bytes < kMaxReplayBytes && replay.entries.size() < kMaxReplayRecords;) {
    position = following(position);
    if (auto entry = readJournal(storage, position)) {
      bytes += codec::encode(*entry).size();
      replay.entries.push_back(std::move(*entry));
    } else {
      replay.reachesEnd = true;
    }
  }
  return replay;
}

/// A writer that failed half way may have left a record that can be read but would not survive a power loss.
/// Appending it again changes nothing, and makes it durable.
void makeDurable(DeepStorage& storage, const JournalEntry& entry) {
  appendToJournal(storage, entry);
}

}  // namespace

MetadataStore::MetadataStore(const Path& folder, DeepStorage& storage, std::uint64_t writer,
                             const MetadataLimits& limits)
    : storage_(storage),
      checkpointRecords_(limits.checkpointRecords),
      writer_(writer),
      tables_(folder, limits),
      position_(tables_.head().position) {
  if (position() == Position()) {
    restoreFrom({}, lookAtCheckpoints());
  } else {
    checkBelongsToStorage();
  }
  followToEnd();
  term_ = Position();
}

void MetadataStore::checkBelongsToStorage() {
  auto last = attempt([&] { return readJournal(storage_, position()); });
  if (!last.ok() && last.error().kind() != ErrorKind::Corrupt) {
    throw Error(last.error());
  }
  const auto listing = lookAtCheckpoints();
  const bool isThere = position() >= listing.keptFrom && last.ok() && last.value();
  if (isThere ? last.value()->transaction == tables_.head().transaction : restoreFrom(position(), listing)) {
    return;
  }
  if (!last.ok() && standsInForLastRecord()) {
    log::warning("{}; a checkpoint of the metadata takes its place", last.error().what());
    return;
  }
  std::ignore = last.value();
  failAsForeign();
}

/// The tables hold the only sound copy of their last record. False unless the one before shows them to be of
/// this journal.
bool MetadataStore::standsInForLastRecord() {
  const Position before{position().value - 1};
  const auto entry = readJournal(storage_, before);
  if (!entry || tables_.findTransaction(entry->transaction) != before) {
    return false;
  }
  writeCheckpoint(storage_, tables_.dump(), writer_, {});
  return true;
}

void MetadataStore::catchUp() {
  const std::scoped_lock lock(mutex_);
  follow();
}

/// Writing into a gap would lose what follows it, and later splice two histories together.
void MetadataStore::followToEnd() {
  const auto last = std::max(lastInJournal(storage_), newestCheckpoint_.load());
  for (follow(); position() < last; follow()) {
    const auto missing = following(position());
    if (!restoreFrom(missing, lookAtCheckpoints())) {
      fail(ErrorKind::Corrupt, "Record {} is missing from deep storage [{}]", missing.value,
           storage_.location());
    }
  }
}

void MetadataStore::follow() {
  for (bool isAtEnd = false; !isAtEnd;) {
    auto replay = attempt([&] { return readJournalAfter(storage_, position()); });
    const auto listing = lookAtCheckpoints();
    const bool isDamaged = !replay.ok() && replay.error().kind() == ErrorKind::Corrupt;
    if ((position() < listing.keptFrom || isDamaged) && restoreFrom(following(position()), listing)) {
      continue;
    }
    const auto& entries = replay.value().entries;
    if (!entries.empty()) {
      makeDurable(storage_, entries.back());
    }
    for (const auto& entry : entries) {
      apply(entry);
    }
    isAtEnd = replay.value().reachesEnd;
  }
}

/// From the newest checkpoint that is whole and not before `earliest`. False if there is none, and the
/// journal can take its place.
bool MetadataStore::restoreFrom(Position earliest, CheckpointListing listing) {
  for (;;) {
    std::optional<Error> damage;
    for (const auto& name : listing.finished) {
      if (name.position < earliest) {
        break;
      }
      damage = tryToRestore(name);
      if (!damage) {
        return true;
      }
    }
    if (position() >= listing.keptFrom) {
      return false;
    }
    // The leader may have deleted them meanwhile, and then there are newer ones.
    if (const auto earlier = std::exchange(listing, lookAtCheckpoints()); earlier == listing) {
      fail(ErrorKind::Corrupt, "The journal is trimmed up to record {}, and no checkpoint is whole: {}",
           listing.keptFrom.value,
           damage ? damage->what() : fmt::format("deep storage [{}] has none", storage_.location()));
    }
  }
}

/// Returns the damage, if there is any.
std::optional<Error> MetadataStore::tryToRestore(const CheckpointName& name) {
  auto isOwn = attempt([&] {
    const auto dump = openCheckpoint(storage_, name);
    if (position() != Position()) {
      if (dump.head.firstWriter != tables_.head().firstWriter) {
        return false;
      }
      // What the tables hold is given up only for something whole.
      verifyCheckpoint(storage_, name, {});
    }
    term_ = kNoTerm;
    tables_.restore(dump);
    return true;
  });
  position_ = tables_.head().position;
  if (!isOwn.ok() && isOwn.error().kind() == ErrorKind::Corrupt) {
    log::warning("Checkpoint {} is passed over: {}", name.position.value, isOwn.error().what());
    return isOwn.error();
  }
  if (!isOwn.value()) {
    failAsForeign();
  }
  log::info("The metadata store is restored from checkpoint {}", name.position.value);
  return std::nullopt;
}

Position MetadataStore::takeOver(std::uint64_t writer, Timestamp now) {
  const std::scoped_lock lock(mutex_);
  term_ = kNoTerm;
  writer_ = writer;
  followToEnd();
  for (int races = 0; races < kMaxTakeOverRaces; ++races) {
    if (const auto term = raceForTerm(now)) {
      term_ = *term;
      return *term;
    }
    follow();
  }
  fail(ErrorKind::Unavailable, "Another coordinator keeps writing to deep storage [{}]", storage_.location());
}

/// Follows the old leader at two calls a record, which is no more than that one needs for a commit.
std::optional<Position> MetadataStore::raceForTerm(Timestamp now) {
  std::vector<JournalEntry> entries;
  Record empty{following(position()), tables_.head().lastVersion};
  bool hasWon = false;
  while (!hasWon && entries.size() < kMaxReplayRecords) {
    const JournalEntry own{{fmt::format("term-{}", empty.position.value)}, writer_, empty, now};
    hasWon = appendToJournal(storage_, own);
    auto entry = hasWon ? std::optional(own) : readJournal(storage_, empty.position);
    if (!entry) {
      return std::nullopt;
    }
    empty = {following(empty.position), entry->record.lastVersion};
    entries.push_back(std::move(*entry));
  }
  const auto listing = lookAtCheckpoints();
  if (position() < listing.keptFrom) {
    return std::nullopt;
  }
  for (const auto& entry : entries) {
    apply(entry);
  }
  return hasWon && listing.newest() < position() ? std::optional(position()) : std::nullopt;
}

Record MetadataStore::commit(const Transaction& transaction, Timestamp now, Position term) {
  const std::scoped_lock lock(mutex_);
  requireTerm(term);
  for (;;) {
    if (auto earlier = findEarlierReply(transaction)) {
      return std::move(*earlier);
    }
    auto decided = attempt([&] { return decideOn(transaction, now); });
    if (!decided.ok()) {
      // A refusal is taken as final, so it must not rest on an outdated catalog.
      if (!applyOwnUnacknowledged()) {
        throw Error(decided.error());
      }
      continue;
    }
    JournalEntry entry{transaction.id, writer_, std::move(decided.value()), now};
    if (append(entry, transaction.change)) {
      return std::move(entry.record);
    }
    if (!applyOwnUnacknowledged()) {
      fail(ErrorKind::Unavailable, "Deep storage [{}] has record {}, but does not give it",
           storage_.location(), entry.record.position.value);
    }
  }
}

std::optional<Record> MetadataStore::findEarlierReply(const Transaction& transaction) {
  const auto applied = tables_.findTransaction(transaction.id);
  if (!applied) {
    return std::nullopt;
  }
  if (auto reply = tables_.findReply(*applied)) {
    return reply;
  }
  if (auto entry = readJournal(storage_, *applied); entry && *applied >= lookAtCheckpoints().keptFrom) {
    return std::move(entry->record);
  }
  fail(ErrorKind::Conflict, "This change was committed as record {}, too long ago for its answer to be kept",
       applied->value);
}

Record MetadataStore::decideOn(const Transaction& transaction, Timestamp now) const {
  const auto& catalog = tables_.catalog();
  // If the time is ahead, the clock was wrong then, and must not stop all commits now.
  if (const auto forgotten = tables_.head().forgottenUpTo;
      transaction.issued != Timestamp() && transaction.issued <= forgotten && forgotten < now) {
    fail(ErrorKind::Conflict,
         "This change was sent too long ago to tell whether it was committed, or its node's clock is behind");
  }
  if (transaction.overlordTerm != Position() && transaction.overlordTerm != catalog.overlordTerm) {
    fail(ErrorKind::Conflict, "Another overlord has taken over from the one of term {}",
         transaction.overlordTerm.value);
  }
  if (const auto* submit = std::get_if<SubmitTask>(&transaction.change);
      submit && tables_.findTask(submit->task.id)) {
    fail(ErrorKind::Conflict, "Task [{}] already exists", submit->task.id.value);
  }
  return decide(catalog, transaction.change, now);
}

/// False if its position is taken.
bool MetadataStore::append(const JournalEntry& entry, const Change& change) {
  const auto publishingStep = [&](std::string_view name) {
    if (std::holds_alternative<AppendGeneration>(change)) {
      crashPoint(name);
    }
  };
  publishingStep("before-journal");
  if (!appendToJournal(storage_, entry)) {
    return false;
  }
  publishingStep("after-journal");
  checkNoCheckpointIsAhead();
  apply(entry);
  publishingStep("after-catalog");
  return true;
}

/// An append that reported failure may have taken effect after all. False if the journal has no next record.
bool MetadataStore::applyOwnUnacknowledged() {
  const auto next = readJournal(storage_, following(position()));
  if (next && next->writer != writer_) {
    term_ = kNoTerm;
    failAsDeposed();
  }
  checkNoCheckpointIsAhead();
  if (next) {
    makeDurable(storage_, *next);
    apply(*next);
  }
  return next.has_value();
}

/// Only a successor can have written one, and the next record's place may then have been trimmed.
void MetadataStore::checkNoCheckpointIsAhead() {
  if (lookAtCheckpoints().newest() > position()) {
    term_ = kNoTerm;
    failAsDeposed();
  }
}

void MetadataStore::confirmTerm(Position term) {
  requireTerm(term);
  const auto known = position();
  if (readJournal(storage_, following(known)) || listCheckpoints(storage_).newest() > known) {
    const std::scoped_lock lock(mutex_);
    requireTerm(term);
    while (applyOwnUnacknowledged()) {
    }
  }
}

void MetadataStore::checkpoint(const std::stop_token& cancellation, Position term) {
  const auto [dump, writer] =
      read([this](const MetadataTables& tables) { return std::pair(tables.dump(), writer_); }, term);
  writeCheckpoint(storage_, dump, writer, cancellation);
  newestCheckpoint_ = std::max(newestCheckpoint_.load(), dump.head.position);
  trimBehindCheckpoints(storage_, cancellation);
}

void MetadataStore::removeLeftovers(Position term) {
  const std::scoped_lock lock(mutex_);
  requireTerm(term);
  storage_.removeLeftovers("journal");
  storage_.removeLeftovers("checkpoints");
}

bool MetadataStore::isCheckpointDue() const {
  return position().value >= newestCheckpoint_.load().value + checkpointRecords_;
}

CheckpointListing MetadataStore::lookAtCheckpoints() {
  auto listing = listCheckpoints(storage_);
  newestCheckpoint_ = std::max(newestCheckpoint_.load(), listing.newest());
  return listing;
}

void MetadataStore::apply(const JournalEntry& entry) {
  if (entry.writer != writer_) {
    term_ = kNoTerm;
  }
  tables_.apply(entry);
  position_ = entry.record.position;
}

Catalog MetadataStore::catalog() const {
  const std::scoped_lock lock(mutex_);
  return tables_.catalog();
}

void MetadataStore::requireTerm(Position term) const {
  if (!leads(term)) {
    failAsDeposed();
  }
}

void MetadataStore::failAsDeposed() const {
  fail(ErrorKind::Unavailable, "Another coordinator has taken over deep storage [{}]", storage_.location());
}

void MetadataStore::failAsForeign() const {
  fail(ErrorKind::Corrupt,
       "The metadata in [{}] was not written with deep storage [{}]; check --deep-storage, or if that was "
       "put back from a backup, delete the metadata",
       tables_.location(), storage_.location());
}

}  // namespace henge
