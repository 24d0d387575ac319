#include "storage/transaction.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

class Decision {
 public:
  Decision(const Catalog& catalog, Timestamp now)
      : catalog_(catalog), now_(now), record_{{catalog.position.value + 1}, catalog.lastVersion} {}

  Record take() { return std::move(record_); }

  void operator()(const SubmitTask& change) {
    auto& task = record_.tasks.emplace_back(change.task);
    task.created = now_;
    task.submitted = record_.position;
    record_.taskSpecs.emplace_back(task.id, change.spec);
  }

  void operator()(const BeginAttempt& change) {
    auto& task = editTask(change.task);
    ++task.attempts;
    task.attempt = issueVersion();
    task.attemptBegan = record_.position;
  }

  void operator()(const EndTask& change) {
    auto& task = editTask(change.task);
    if (task.attempt != change.attempt) {
      fail(ErrorKind::Conflict, "A later attempt at task [{}] has begun", task.id.value);
    }
    const auto& outcome = change.outcome;
    task.state = outcome.error ? TaskState::Failed : TaskState::Succeeded;
    task.error = outcome.error.value_or("");
    task.rows = outcome.rows;
    task.ended = now_;
    if (!outcome.error) {
      hide(task, outcome.replaced);
      publish(outcome.segments, std::nullopt);
    }
  }

  void operator()(const PutSupervisor& change) { record_.supervisors.push_back(change.supervisor); }

  void operator()(const EndSupervisor& change) {
    if (!catalog_.supervisors.contains(change.supervisor)) {
      fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(change.supervisor.value));
    }
    record_.endedSupervisors.push_back(change.supervisor);
  }

  void operator()(const BeginEpoch& change) {
    const auto known = catalog_.streams.find(change.stream);
    record_.streams.push_back(known == catalog_.streams.end() ? StreamEntry{change.stream} : known->second);
    record_.streams.back().epoch = issueVersion();
  }

  void operator()(const AddPartitions& change) {
    auto& stream = editStream(change.stream, change.epoch);
    stream.offsets.insert(change.starts.begin(), change.starts.end());
    stream.clusters.insert(change.clusters.begin(), change.clusters.end());
  }

  void operator()(const AppendGeneration& change) {
    auto& stream = editStream(change.stream, change.epoch);
    const bool beganHere = std::ranges::all_of(change.to, [&](const auto& end) {
      return stream.offsets.contains(end.first) && change.from.contains(end.first) &&
             stream.offsets.at(end.first) == change.from.at(end.first);
    });
    if (!beganHere || stream.generation != change.generation) {
      fail(ErrorKind::Conflict, "The offsets of supervisor [{}] have moved", change.stream.supervisor.value);
    }
    for (const auto& [partition, offset] : change.to) {
      stream.offsets[partition] = offset;
    }
    publish(change.segments, StreamOrigin{change.stream.supervisor, stream.generation++});
  }

  void operator()(const PutLookups& change) {
    checkLookupUpdates(catalog_.lookups, change.lookups);
    record_.lookups = change.lookups;
  }

  void operator()(const DropLookups& change) {
    const auto dropped = change.filter.select(catalog_.lookups);
    change.filter.requireFound(dropped);
    for (const auto& [key, lookup] : dropped) {
      record_.droppedLookups.push_back(key);
    }
  }

 private:
  /// The time, unless the clock has gone back or stood still.
  Version issueVersion() {
    record_.lastVersion = {std::max(now_, record_.lastVersion.value + 1ms)};
    return record_.lastVersion;
  }

  TaskEntry& editTask(const TaskId& id) {
    const auto task = catalog_.tasks.find(id);
    if (task == catalog_.tasks.end()) {
      fail(ErrorKind::Conflict, "Task [{}] is not running", id.value);
    }
    return record_.tasks.emplace_back(task->second);
  }

  StreamEntry& editStream(const StreamKey& key, Version epoch) {
    const auto stream = catalog_.streams.find(key);
    if (stream == catalog_.streams.end() || stream->second.epoch != epoch) {
      fail(ErrorKind::Conflict, "Another peon has taken over from this one for supervisor [{}]",
           key.supervisor.value);
    }
    return record_.streams.emplace_back(stream->second);
  }

  void hide(const TaskEntry& task, const Intervals& replaced) {
    for (const auto& [id, segment] : catalog_.segments) {
      if (segment.datasource != task.datasource || segment.published > task.attemptBegan) {
        continue;
      }
      if (auto hidden = intersect(segment.visible(), replaced); !hidden.empty()) {
        hidden.insert(hidden.end(), segment.hidden.begin(), segment.hidden.end());
        record_.segments.emplace_back(segment).hidden = condense(std::move(hidden));
      }
    }
  }

  void publish(const std::vector<SegmentEntry>& segments, const std::optional<StreamOrigin>& origin) {
    for (auto segment : segments) {
      segment.published = record_.position;
      segment.stream = origin;
      record_.segments.push_back(std::move(segment));
    }
  }

  const Catalog& catalog_;
  Timestamp now_;
  Record record_;
};

}  // namespace

Record decide(const Catalog& catalog, const Change& change, Timestamp now) {
  Decision decision(catalog, now);
  std::visit(decision, change);
  return decision.take();
}

}  // namespace henge
