#include "storage/journal.hpp"

#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kJournalFormat = 1;

std::string journalKey(Position position) {
  return fmt::format("journal/{:020}.record", position.value);
}

}  // namespace

bool appendToJournal(DeepStorage& storage, const JournalEntry& entry) {
  return createStoredFile(storage, journalKey(entry.record.position), kJournalFormat, codec::encode(entry));
}

std::optional<JournalEntry> readJournal(DeepStorage& storage, Position position) {
  const auto key = journalKey(position);
  const auto body = readStoredFile(storage, key, kJournalFormat);
  if (!body) {
    return std::nullopt;
  }
  auto entry = codec::decode<JournalEntry>(body->bytes());
  if (entry.record.position != position) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] holds record {}", key, storage.location(),
         entry.record.position.value);
  }
  return entry;
}

}  // namespace henge
