// The kinds of task, behind what the overlord and a peon need to know of any.
#pragma once

#include "base/json_reader.hpp"
#include "ingest/context.hpp"
#include "storage/changes/tasks.hpp"

namespace henge {

/// A part of the work of an attempt that several peons share.
struct WorkShare {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  /// Of the peons' rounds, from 0.
  std::uint32_t round = 0;
  /// What the round before left for this peon.
  std::string handover{};
};
HENGE_FIELDS(WorkShare, index, count, round, handover)

/// One peon's work for an attempt at a task.
struct LoadOrder {
  std::string spec;
  Version attempt;
  /// The segments of TaskEntry::inputs, earliest first, each with all hidden that is not to be read.
  std::vector<SegmentEntry> inputs{};
  /// Those of TaskEntry::lookups that exist.
  NamedLookups lookups{};
  WorkShare share{};
  std::string uploads{};
};
HENGE_FIELDS(LoadOrder, spec, attempt, inputs, lookups, share, uploads)

/// Reads a task's JSON. The id is empty unless the JSON gives one. Throws InvalidInput, naming the field, or
/// ResourceLimit. Touches no input.
TaskEntry describeTask(std::string_view spec, std::uint64_t maxTimeChunks);

/// Blocks until done. A failure is part of the outcome.
LoadOutcome runTask(const LoadOrder& order, const IngestContext& context);

/// The task's outcome, or the orders of another round, which are no more than those of the first.
using NextRound = std::variant<LoadOutcome, std::vector<LoadOrder>>;

/// Takes the orders of a round, by the index of their share, and what each came to, which is no failure. The
/// first round is one order for each peon, alike but for `share.index`. May take as long as reading the spec.
NextRound gatherRound(const std::vector<LoadOrder>& orders, std::vector<LoadOutcome> outcomes);

struct TaskKind {
  /// Fills in what the JSON says, but for the id and the type.
  TaskEntry (*describe)(const JsonField& root, std::uint64_t maxTimeChunks);
  /// Fills in the outcome as it goes, so that the row counts outlive a failure, which it throws.
  void (*run)(const JsonField& root, const LoadOrder& order, const IngestContext& context,
              LoadOutcome& outcome);
};

}  // namespace henge
