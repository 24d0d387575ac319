#include "storage/journal.hpp"

#include "base/codec.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kJournalFormat = 1;

struct JournalHeader {
  std::uint32_t format;
  std::uint32_t checksum;
};

std::string journalKey(Position position) {
  return fmt::format("journal/{:020}.record", position.value);
}

}  // namespace

bool appendToJournal(DeepStorage& storage, const JournalEntry& entry) {
  const auto body = codec::encode(entry);
  ByteWriter file;
  file.fixed(JournalHeader{kJournalFormat, checksum(body)});
  file.raw(body);
  return storage.create(journalKey(entry.record.position), file.bytes());
}

std::optional<JournalEntry> readJournal(DeepStorage& storage, Position position) {
  const auto key = journalKey(position);
  const auto file = storage.read(key);
  if (!file) {
    return std::nullopt;
  }
  const auto whole = file->size() > sizeof(JournalHeader);
  const auto header = whole ? loadUnaligned<JournalHeader>(file->bytes().data()) : JournalHeader{};
  const auto body = file->bytes().substr(whole ? sizeof header : 0);
  if (!whole || header.checksum != checksum(body)) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] is damaged", key, storage.location());
  }
  if (header.format != kJournalFormat) {
    fail(ErrorKind::Corrupt,
         "[{}] in deep storage [{}] has format version {}, and this release reads version {}", key,
         storage.location(), header.format, kJournalFormat);
  }
  auto entry = codec::decode<JournalEntry>(body);
  if (entry.record.position != position) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] holds record {}", key, storage.location(),
         entry.record.position.value);
  }
  return entry;
}

}  // namespace henge
