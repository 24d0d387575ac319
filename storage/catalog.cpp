#include "storage/catalog.hpp"

namespace henge {

void Catalog::apply(const Record& record) {
  position = record.position;
  lastVersion = record.lastVersion;
  for (const auto& segment : record.segments) {
    if (segment.visible().empty()) {
      segments.erase(segment.file.id);
    } else {
      segments.insert_or_assign(segment.file.id, segment);
    }
  }
  for (const auto& stream : record.streams) {
    streams.insert_or_assign(stream.key, stream);
  }
  for (const auto& task : record.tasks) {
    if (task.state == TaskState::Running) {
      tasks.insert_or_assign(task.id, task);
    } else {
      tasks.erase(task.id);
    }
  }
  for (const auto& supervisor : record.supervisors) {
    supervisors.insert_or_assign(supervisor.stream.supervisor, supervisor);
  }
  for (const auto& id : record.endedSupervisors) {
    supervisors.erase(id);
  }
  for (const auto& lookup : record.lookups) {
    lookups.insert_or_assign(lookup.key, lookup);
  }
  for (const auto& key : record.droppedLookups) {
    lookups.erase(key);
  }
  for (const auto& [key, value] : record.settings) {
    if (value) {
      settings.insert_or_assign(key, *value);
    } else {
      settings.erase(key);
    }
  }
}

Record Catalog::snapshot() const {
  return {.position = position,
          .lastVersion = lastVersion,
          .segments = entriesOf(segments),
          .streams = entriesOf(streams),
          .tasks = entriesOf(tasks),
          .supervisors = entriesOf(supervisors),
          .lookups = entriesOf(lookups),
          .settings = {settings.begin(), settings.end()}};
}

}  // namespace henge
