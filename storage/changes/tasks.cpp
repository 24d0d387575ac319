#include "storage/changes/tasks.hpp"

namespace henge {
namespace {

TaskEntry& editTask(Decision& decision, const TaskId& id) {
  const auto task = decision.catalog.tasks.find(id);
  if (task == decision.catalog.tasks.end()) {
    fail(ErrorKind::Conflict, "Task [{}] is not running", id.value);
  }
  return decision.record.tasks.emplace_back(task->second);
}

}  // namespace

void decideChange(Decision& decision, const SubmitTask& change) {
  auto& task = decision.record.tasks.emplace_back(change.task);
  task.created = decision.now;
  task.submitted = decision.record.position;
  decision.record.taskSpecs.emplace_back(task.id, change.spec);
}

void decideChange(Decision& decision, const BeginAttempt& change) {
  auto& task = editTask(decision, change.task);
  ++task.attempts;
  task.attempt = decision.issueVersion();
  task.attemptBegan = decision.record.position;
}

void decideChange(Decision& decision, const EndTask& change) {
  auto& task = editTask(decision, change.task);
  if (task.attempt != change.attempt) {
    fail(ErrorKind::Conflict, "A later attempt at task [{}] has begun", task.id.value);
  }
  const auto& outcome = change.outcome;
  task.state = outcome.error ? TaskState::Failed : TaskState::Succeeded;
  task.error = outcome.error.value_or("");
  task.rows = outcome.rows;
  task.ended = decision.now;
  if (!outcome.error) {
    decision.hideReplaced(task.datasource, outcome.replaced, task.attemptBegan);
    decision.publish(outcome.segments, std::nullopt);
  }
}

}  // namespace henge
