#include "storage/checkpoints.hpp"

#include "base/log.hpp"
#include "storage/stored_file.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kCheckpointFormat = 1;
const std::string kCheckpointFolder = "checkpoints";
constexpr std::string_view kManifestSuffix = ".manifest";
constexpr std::string_view kKeptFromSuffix = ".kept-from";

struct CheckpointManifest {
  MetadataHead head;
  std::vector<std::uint32_t> pieceChecksums{};
};
HENGE_FIELDS(CheckpointManifest, head, pieceChecksums)

std::string pieceKeyOf(const std::string& folder, std::size_t number) {
  return fmt::format("{}/{}.piece", folder, number);
}

void stopCheckpointIfAsked(const std::stop_token& cancellation) {
  if (cancellation.stop_requested()) {
    fail(ErrorKind::Cancelled, "The checkpoint was stopped");
  }
}

template <class T>
T foundInCheckpoint(std::optional<T> body, const DeepStorage& storage, const std::string& key) {
  if (!body) {
    fail(ErrorKind::Corrupt, "[{}] is missing from deep storage [{}]", key, storage.location());
  }
  return std::move(*body);
}

bool readsBackWhole(DeepStorage& storage, const CheckpointName& name, const std::stop_token& cancellation) {
  try {
    verifyCheckpoint(storage, name, cancellation);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Corrupt) {
      throw;
    }
    log::warning("The journal is not trimmed behind checkpoint {}: {}", name.position.value, error.what());
    return false;
  }
}

/// Also what a writer that failed has left of one.
void removeCheckpointsBefore(DeepStorage& storage, Position keptFrom) {
  for (const auto& key : storage.list(kCheckpointFolder)) {
    if (positionInKey(key).value_or(keptFrom) < keptFrom) {
      const bool isFile = key.find('.') != std::string::npos;
      isFile ? storage.remove(key) : storage.clear(key, {});
    }
  }
}

}  // namespace

CheckpointListing listCheckpoints(DeepStorage& storage) {
  CheckpointListing listing;
  for (const auto& key : storage.list(kCheckpointFolder)) {
    const auto position = positionInKey(key);
    if (position && key.ends_with(kManifestSuffix)) {
      listing.finished.push_back({*position, key.substr(0, key.size() - kManifestSuffix.size())});
    } else if (position && key.ends_with(kKeptFromSuffix)) {
      listing.keptFrom = std::max(listing.keptFrom, *position);
    }
  }
  std::erase_if(listing.finished,
                [&](const CheckpointName& name) { return name.position < listing.keptFrom; });
  std::ranges::reverse(listing.finished);
  return listing;
}

void writeCheckpoint(DeepStorage& storage, const MetadataDump& dump, std::uint64_t writer,
                     const std::stop_token& cancellation) {
  const auto folder = fmt::format("{}/{:020}-{:016x}", kCheckpointFolder, dump.head.position.value, writer);
  CheckpointManifest manifest{dump.head};
  // If a file exists, an earlier try by this writer at this position wrote the same.
  while (const auto piece = dump.nextPiece()) {
    stopCheckpointIfAsked(cancellation);
    createStoredFile(storage, pieceKeyOf(folder, manifest.pieceChecksums.size()), kCheckpointFormat,
                     piece->bytes());
    manifest.pieceChecksums.push_back(checksum(piece->bytes()));
  }
  createStoredFile(storage, folder + std::string(kManifestSuffix), kCheckpointFormat,
                   codec::encode(manifest));
}

MetadataDump openCheckpoint(DeepStorage& storage, const CheckpointName& name) {
  const auto key = name.folder + std::string(kManifestSuffix);
  const auto manifest =
      foundInCheckpoint(readStoredValue<CheckpointManifest>(storage, key, kCheckpointFormat), storage, key);
  if (manifest.head.position != name.position) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] holds checkpoint {}", key, storage.location(),
         manifest.head.position.value);
  }
  auto nextPiece = [&storage, folder = name.folder, checksums = manifest.pieceChecksums,
                    taken = std::size_t{0}]() mutable -> std::optional<Blob> {
    if (taken == checksums.size()) {
      return std::nullopt;
    }
    const auto pieceKey = pieceKeyOf(folder, taken);
    auto piece = foundInCheckpoint(readStoredFile(storage, pieceKey, kCheckpointFormat), storage, pieceKey);
    if (checksum(piece.bytes()) != checksums[taken++]) {
      fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] is not the piece that its manifest names", pieceKey,
           storage.location());
    }
    return piece;
  };
  return {manifest.head, std::move(nextPiece)};
}

void verifyCheckpoint(DeepStorage& storage, const CheckpointName& name, const std::stop_token& cancellation) {
  for (const auto dump = openCheckpoint(storage, name); dump.nextPiece();) {
    stopCheckpointIfAsked(cancellation);
  }
}

void trimBehindCheckpoints(DeepStorage& storage, const std::stop_token& cancellation) {
  const auto listing = listCheckpoints(storage);
  const auto base = std::ranges::find_if(listing.finished, [&](const CheckpointName& name) {
    return name.position < listing.newest() && readsBackWhole(storage, name, cancellation);
  });
  if (base == listing.finished.end()) {
    return;
  }
  const auto keptFrom = base->position;
  createStoredFile(storage, fmt::format("{}/{:020}{}", kCheckpointFolder, keptFrom.value, kKeptFromSuffix),
                   kCheckpointFormat, codec::encode(keptFrom));
  removeCheckpointsBefore(storage, keptFrom);
  trimJournal(storage, keptFrom, cancellation);
}

}  // namespace henge
