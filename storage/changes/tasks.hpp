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

/// Fences earlier attempts, marks the beginning of a replace, and fixes the inputs. The record has the task,
/// and its inputs' entries as they stand. A task that names a segment that is not there fails instead.
struct BeginAttempt {
  TaskId task;
  TaskProgress progress{};
  /// These are as in the TaskEntry.
  std::set<std::string> workers{};
  std::uint32_t attemptsExcused = 0;
};
HENGE_FIELDS(BeginAttempt, task, progress, workers, attemptsExcused)

/// LoadOrder::inputs, from the record of a BeginAttempt.
std::vector<SegmentEntry> inputsOf(const Record& beginning);

/// What an attempt at a batch load came to.
struct LoadOutcome {
  std::optional<std::string> error{};
  RowReport rows{};
  std::vector<SegmentEntry> segments{};
  /// To be hidden in all that was published before the task began. A swap hides its inputs instead.
  Intervals replaced{};
  /// From one of several peons, for gatherRound.
  std::string handover{};
};
HENGE_FIELDS(LoadOutcome, error, rows, segments, replaced, handover)

/// Publishes the segments and ends the task in one step, so that a crash cannot load a file twice.
/// A task fails instead if rows that it rewrites are no longer visible.
struct EndTask {
  TaskId task;
  Version attempt;
  LoadOutcome outcome;
  TaskProgress progress{};
};
HENGE_FIELDS(EndTask, task, attempt, outcome, progress)

/// Fails tasks whatever they are doing, so that no attempt can publish. NotFound if none is running.
struct StopTasks {
  /// One task, or all of a datasource.
  std::variant<TaskId, std::string> which;
  std::string reason;
  std::map<TaskId, TaskProgress> progress{};

  [[nodiscard]] bool covers(const TaskEntry& task) const;
};
HENGE_FIELDS(StopTasks, which, reason, progress)

using TaskChange = std::variant<SubmitTask, BeginAttempt, EndTask, StopTasks>;

void decideChange(Decision& decision, const SubmitTask& change);
void decideChange(Decision& decision, const BeginAttempt& change);
void decideChange(Decision& decision, const EndTask& change);
void decideChange(Decision& decision, const StopTasks& change);

}  // namespace henge
