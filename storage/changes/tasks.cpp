#include "storage/changes/tasks.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

TaskEntry& editTask(Decision& decision, const TaskId& id) {
  const auto task = decision.catalog.tasks.find(id);
  if (task == decision.catalog.tasks.end()) {
    fail(ErrorKind::Conflict, "Task [{}] is not running", id.value);
  }
  return decision.record.tasks.emplace_back(task->second);
}

/// The part of `time` in which the task's segments may take this one's place.
Intervals rewrittenOf(const TaskEntry& task, const SegmentEntry& segment, const Intervals& time) {
  if (task.effect == TaskEffect::Append || segment.datasource != task.datasource) {
    return {};
  }
  return task.effect == TaskEffect::Replace && task.scope ? intersect(time, condense(*task.scope)) : time;
}

void addInputs(const Catalog& catalog, const SegmentChoice& choice, TaskEntry& task) {
  const auto wanted = condense(choice.intervals);
  for (const auto& [id, segment] : catalog.segments) {
    if (segment.datasource != choice.datasource || !(choice.ids.empty() || choice.ids.contains(id))) {
      continue;
    }
    auto time = intersect(segment.visible(), wanted);
    // What a replace spares stays where it is, so reading it would double it.
    if (task.effect == TaskEffect::Replace && !task.comesAfter(segment)) {
      time = subtract(time, rewrittenOf(task, segment, time));
    }
    if (!time.empty()) {
      auto& all = task.inputs[id];
      time.insert(time.end(), all.begin(), all.end());
      all = condense(std::move(time));
      if (auto rewritten = rewrittenOf(task, segment, all); !rewritten.empty()) {
        task.rewritten[id] = std::move(rewritten);
      }
    }
  }
}

/// Returns what is wrong, if anything.
std::optional<std::string> fixInputs(const Catalog& catalog, TaskEntry& task) {
  task.inputs.clear();
  task.rewritten.clear();
  for (const auto& choice : task.reads) {
    addInputs(catalog, choice, task);
    for (const auto& id : choice.ids) {
      if (!task.inputs.contains(id)) {
        return fmt::format("Datasource [{}] has no used segment [{}] in the time that the task reads",
                           choice.datasource, excerpt(id.value));
      }
    }
  }
  return std::nullopt;
}

/// Publishing rows made from such an input would bring them back.
std::optional<std::string> findChangedInput(const Catalog& catalog, const TaskEntry& task) {
  for (const auto& [id, time] : task.rewritten) {
    const auto segment = catalog.segments.find(id);
    if (segment == catalog.segments.end() || !subtract(time, segment->second.visible()).empty()) {
      return fmt::format("Segment [{}] was replaced or marked unused while the task read it", id.value);
    }
  }
  return std::nullopt;
}

void finish(TaskEntry& task, const std::optional<std::string>& error, Timestamp now) {
  task.state = error ? TaskState::Failed : TaskState::Succeeded;
  task.error = error.value_or("");
  task.ended = now;
  task.inputs.clear();
  task.rewritten.clear();
  for (auto& peon : task.progress.peons) {
    peon.rows.samples.clear();
  }
  const auto success = task.effect == TaskEffect::Kill
                           ? fmt::format("SUCCESS: killed {}", counted(task.kills.segments, "segment"))
                           : fmt::format("SUCCESS: published {}", counted(task.segmentsPublished, "segment"));
  task.progress.note(now, error ? "FAILED: " + *error : success);
}

}  // namespace

void decideChange(Decision& decision, const SubmitTask& change) {
  auto& task = decision.record.tasks.emplace_back(change.task);
  task.created = decision.now;
  task.submitted = decision.record.position;
  task.progress.note(decision.now,
                     fmt::format("Submitted: {} for datasource [{}]", task.type, task.datasource));
  decision.record.taskSpecs.emplace_back(task.id, change.spec);
}

void decideChange(Decision& decision, const BeginAttempt& change) {
  auto& task = editTask(decision, change.task);
  if (++task.attempts == 1) {
    task.began = decision.record.position;
  }
  task.attempt = decision.issueVersion();
  task.workers = change.workers;
  task.attemptsExcused = change.attemptsExcused;
  task.progress.advanceTo(change.progress);
  task.progress.note(decision.now, fmt::format("Attempt {} begins", task.attempts));
  if (const auto error = fixInputs(decision.catalog, task)) {
    finish(task, error, decision.now);
    return;
  }
  task.segmentsRead = task.inputs.size();
  for (const auto& [id, time] : task.inputs) {
    decision.record.segments.push_back(decision.catalog.segments.at(id));
  }
}

std::vector<SegmentEntry> inputsOf(const Record& beginning) {
  auto inputs = beginning.segments;
  for (auto& segment : inputs) {
    segment.hidden = subtract({segment.interval}, beginning.tasks.at(0).inputs.at(segment.file.id));
  }
  // Ids end in a partition number, so among equals the shorter comes first.
  std::ranges::stable_sort(inputs, {}, [](const SegmentEntry& segment) {
    return std::tuple(segment.interval.start, segment.published, segment.file.id.value.size());
  });
  return inputs;
}

void decideChange(Decision& decision, const EndTask& change) {
  auto& task = editTask(decision, change.task);
  if (task.attempt != change.attempt) {
    fail(ErrorKind::Conflict, "A later attempt at task [{}] has begun", task.id.value);
  }
  const auto& outcome = change.outcome;
  const auto error = outcome.error ? outcome.error : findChangedInput(decision.catalog, task);
  task.rows = outcome.rows;
  task.progress.advanceTo(change.progress);
  if (!error) {
    if (task.effect == TaskEffect::Swap) {
      for (const auto& [id, time] : task.inputs) {
        decision.hide(decision.catalog.segments.at(id), time);
      }
    } else {
      decision.hideReplaced(task, outcome.replaced);
    }
    auto segments = outcome.segments;
    for (auto& segment : segments) {
      segment.appendSubmitted = task.effect == TaskEffect::Append ? task.submitted : Position();
    }
    decision.publish(segments, std::nullopt);
    task.segmentsPublished = outcome.segments.size();
  }
  finish(task, error, decision.now);
}

bool StopTasks::covers(const TaskEntry& task) const {
  return std::visit(Overloaded{[&](const TaskId& id) { return id == task.id; },
                               [&](const std::string& datasource) { return datasource == task.datasource; }},
                    which);
}

void decideChange(Decision& decision, const StopTasks& change) {
  for (const auto& [id, running] : decision.catalog.tasks) {
    if (change.covers(running)) {
      auto& task = editTask(decision, id);
      if (const auto progress = change.progress.find(id); progress != change.progress.end()) {
        task.progress.advanceTo(progress->second);
      }
      task.rows = task.progress.rows();
      finish(task, change.reason, decision.now);
    }
  }
  if (decision.record.tasks.empty()) {
    fail(ErrorKind::NotFound, "No such task is running or waiting");
  }
}

}  // namespace henge
