// The changes of supervisors and their streams.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

struct PutSupervisor {
  SupervisorEntry supervisor;
};
HENGE_FIELDS(PutSupervisor, supervisor)

/// The stream's offsets stay, and a supervisor of the same id goes on from them.
struct EndSupervisor {
  SupervisorId supervisor;
};
HENGE_FIELDS(EndSupervisor, supervisor)

/// Fences the stream's earlier peons.
struct BeginEpoch {
  StreamKey stream;
};
HENGE_FIELDS(BeginEpoch, stream)

/// Fixes where reading starts, for partitions that have no offset yet. Otherwise "latest" would move with
/// every crash, and skip events.
struct AddPartitions {
  StreamKey stream;
  Version epoch;
  Offsets starts;
  /// Kept for topics that have none yet.
  ClusterIds clusters{};
};
HENGE_FIELDS(AddPartitions, stream, epoch, starts, clusters)

/// Publishes a generation's segments and moves the offsets, if they stand where it began.
struct AppendGeneration {
  StreamKey stream;
  Version epoch;
  std::uint64_t generation = 0;
  Offsets from;
  Offsets to;
  std::vector<SegmentEntry> segments;
};
HENGE_FIELDS(AppendGeneration, stream, epoch, generation, from, to, segments)

using StreamChange = std::variant<PutSupervisor, EndSupervisor, BeginEpoch, AddPartitions, AppendGeneration>;

void decideChange(Decision& decision, const PutSupervisor& change);
void decideChange(Decision& decision, const EndSupervisor& change);
void decideChange(Decision& decision, const BeginEpoch& change);
void decideChange(Decision& decision, const AddPartitions& change);
void decideChange(Decision& decision, const AppendGeneration& change);

}  // namespace henge
