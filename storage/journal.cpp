#include "storage/journal.hpp"

#include <charconv>

#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kJournalFormat = 1;

std::string journalKey(Position position) {
  return fmt::format("journal/{:020}.record", position.value);
}

/// Earliest first.
std::vector<Position> listJournal(DeepStorage& storage) {
  std::vector<Position> positions;
  for (const auto& key : storage.list("journal")) {
    if (const auto position = positionInKey(key); position && key == journalKey(*position)) {
      positions.push_back(*position);
    }
  }
  return positions;
}

}  // namespace

bool appendToJournal(DeepStorage& storage, const JournalEntry& entry) {
  return createStoredFile(storage, journalKey(entry.record.position), kJournalFormat, codec::encode(entry));
}

std::optional<JournalEntry> readJournal(DeepStorage& storage, Position position) {
  const auto key = journalKey(position);
  auto entry = readStoredValue<JournalEntry>(storage, key, kJournalFormat);
  if (entry && entry->record.position != position) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] holds record {}", key, storage.location(),
         entry->record.position.value);
  }
  return entry;
}

Position lastInJournal(DeepStorage& storage) {
  const auto positions = listJournal(storage);
  return positions.empty() ? Position() : positions.back();
}

void trimJournal(DeepStorage& storage, Position keptFrom, const std::stop_token& cancellation) {
  for (const auto position : listJournal(storage)) {
    if (position < keptFrom && !cancellation.stop_requested()) {
      storage.remove(journalKey(position));
    }
  }
}

std::optional<Position> positionInKey(std::string_view key) {
  constexpr std::ptrdiff_t kDigits = 20;
  const auto name = key.substr(key.rfind('/') + 1);
  Position position;
  const auto [end, problem] = std::from_chars(name.data(), name.data() + name.size(), position.value);
  return problem == std::errc() && end - name.data() == kDigits ? std::optional(position) : std::nullopt;
}

}  // namespace henge
