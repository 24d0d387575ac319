// Copies of the whole metadata store in deep storage, behind which the journal is trimmed.
//
//   checkpoints/POSITION-WRITER/N.piece     the entries
//   checkpoints/POSITION-WRITER.manifest    written last: the head, and the pieces' checksums
//   checkpoints/POSITION.kept-from          written before anything earlier is deleted
//
// Any number of processes may do all of this at once, and may be frozen or killed at any step.
#pragma once

#include "storage/metadata_tables.hpp"

namespace henge {

struct CheckpointName {
  Position position;
  /// Of its pieces.
  std::string folder;

  friend bool operator==(const CheckpointName&, const CheckpointName&) = default;
};

struct CheckpointListing {
  /// Those that have a manifest and are not being deleted, newest first.
  std::vector<CheckpointName> finished{};
  /// Records before this may be gone, or stray. It only grows.
  Position keptFrom{};

  /// The journal has reached at least this position.
  [[nodiscard]] Position newest() const { return finished.empty() ? keptFrom : finished.front().position; }

  friend bool operator==(const CheckpointListing&, const CheckpointListing&) = default;
};

/// One call to deep storage.
CheckpointListing listCheckpoints(DeepStorage& storage);

void writeCheckpoint(DeepStorage& storage, const MetadataDump& dump, std::uint64_t writer,
                     const std::stop_token& cancellation);

/// This, and taking a piece, throw Corrupt if a file is damaged or missing.
MetadataDump openCheckpoint(DeepStorage& storage, const CheckpointName& name);

/// Reads all of it, and throws likewise.
void verifyCheckpoint(DeepStorage& storage, const CheckpointName& name, const std::stop_token& cancellation);

/// Finds the latest checkpoint before the newest that reads back whole, and deletes the records and
/// checkpoints before that one. So either of two can be damaged without loss.
void trimBehindCheckpoints(DeepStorage& storage, const std::stop_token& cancellation);

}  // namespace henge
