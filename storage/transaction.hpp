// The changes that can be asked of the catalog, and the rules that turn each into a record.
#pragma once

#include <variant>

#include "storage/catalog.hpp"

namespace henge {

struct SubmitTask {
  TaskEntry task;
  std::string spec;
};
HENGE_FIELDS(SubmitTask, task, spec)

/// Fences earlier attempts, and marks the beginning of a replace.
struct BeginAttempt {
  TaskId task;
};
HENGE_FIELDS(BeginAttempt, task)

/// What an attempt at a batch load came to.
struct LoadOutcome {
  std::optional<std::string> error{};
  RowReport rows{};
  std::vector<SegmentEntry> segments{};
  /// To be hidden in all that was published before the attempt began.
  Intervals replaced{};
};
HENGE_FIELDS(LoadOutcome, error, rows, segments, replaced)

/// Publishes the segments and ends the task in one step, so that a crash cannot load a file twice.
struct EndTask {
  TaskId task;
  Version attempt;
  LoadOutcome outcome;
};
HENGE_FIELDS(EndTask, task, attempt, outcome)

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

/// Adds or replaces all of them, or none.
struct PutLookups {
  std::vector<LookupEntry> lookups;
};
HENGE_FIELDS(PutLookups, lookups)

struct DropLookups {
  LookupFilter filter;
};
HENGE_FIELDS(DropLookups, filter)

using Change = std::variant<SubmitTask, BeginAttempt, EndTask, PutSupervisor, EndSupervisor, BeginEpoch,
                            AddPartitions, AppendGeneration, PutLookups, DropLookups>;

using TransactionId = Id<struct TransactionTag, std::string>;

/// Applies at most once, so after a lost reply it is simply sent again.
struct Transaction {
  TransactionId id;
  Change change;
};
HENGE_FIELDS(Transaction, id, change)

/// The catalog's next record. Throws Conflict, NotFound or ResourceLimit if the change does not apply.
Record decide(const Catalog& catalog, const Change& change, Timestamp now);

}  // namespace henge
