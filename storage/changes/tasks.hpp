// The changes that take a task from its submission to its end.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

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
  /// To be hidden in all that was published before the attempt began. A swap hides its inputs instead.
  Intervals replaced{};
  /// From one of several peons, for gatherRound.
  std::string handover{};
};
HENGE_FIELDS(LoadOutcome, error, rows, segments, replaced, handover)

/// Publishes the segments and ends the task in one step, so that a crash cannot load a file twice.
struct EndTask {
  TaskId task;
  Version attempt;
  LoadOutcome outcome;
};
HENGE_FIELDS(EndTask, task, attempt, outcome)

using TaskChange = std::variant<SubmitTask, BeginAttempt, EndTask>;

void decideChange(Decision& decision, const SubmitTask& change);
void decideChange(Decision& decision, const BeginAttempt& change);
void decideChange(Decision& decision, const EndTask& change);

}  // namespace henge
