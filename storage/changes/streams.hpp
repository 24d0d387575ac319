// The changes that a stream's peons make.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// Fences the stream's earlier peons. Refused if pushes await publishing, and the new leader's disk is not
/// among those that hold them.
struct BeginEpoch {
  StreamKey stream;
  DiskId disk{};
};
HENGE_FIELDS(BeginEpoch, stream, disk)

/// Fixes where reading starts, for partitions that have no offset yet. Otherwise "latest" would move with
/// every crash, and skip events.
struct AddPartitions {
  StreamKey stream;
  Version epoch;
  Offsets starts;
  /// Kept for topics that have none yet.
  ClusterIds clusters{};
  /// The topic or pattern that they were found by.
  std::string subscription{};
};
HENGE_FIELDS(AddPartitions, stream, epoch, starts, clusters, subscription)

/// Comes before any push is acknowledged that one of the listed disks lacks.
struct ListLogCopies {
  StreamKey stream;
  Version epoch;
  /// Null once all pushes are published.
  std::optional<LogCopies> log;
};
HENGE_FIELDS(ListLogCopies, stream, epoch, log)

/// Publishes a generation's segments and moves the offsets, if they stand where it began.
struct AppendGeneration {
  StreamKey stream;
  Version epoch;
  std::uint64_t generation = 0;
  Offsets from;
  Offsets to;
  std::vector<SegmentEntry> segments;
  std::vector<Attachment> attachments{};
  std::vector<LostRange> lost{};
  Timestamp sealed{};
  /// Of the generation's own.
  std::uint64_t rejectsLetGo = 0;
  /// The supervisor's oldest rejects go to keep all within this.
  std::uint64_t maxRejectedBytes = UINT64_MAX;
};
HENGE_FIELDS(AppendGeneration, stream, epoch, generation, from, to, segments, attachments, lost, sealed,
             rejectsLetGo, maxRejectedBytes)

using StreamChange = std::variant<BeginEpoch, AddPartitions, ListLogCopies, AppendGeneration>;

void decideChange(Decision& decision, const BeginEpoch& change);
void decideChange(Decision& decision, const AddPartitions& change);
void decideChange(Decision& decision, const ListLogCopies& change);
void decideChange(Decision& decision, const AppendGeneration& change);

}  // namespace henge
