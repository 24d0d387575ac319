#include "storage/catalog.hpp"

namespace henge {

void Catalog::apply(const Record& record) {
  position = record.position;
  lastVersion = record.lastVersion;
  overlordTerm = std::max(overlordTerm, record.overlordTerm);
  for (const auto& segment : record.segments) {
    segments.erase(segment.file.id);
    unused.erase(segment.file.id);
    if (!segment.visible().empty()) {
      (segment.unusedSince ? unused : segments).emplace(segment.file.id, segment);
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
  for (const auto& retired : record.garbage) {
    garbage.insert_or_assign(retired.path, retired);
  }
  for (const auto& path : record.droppedGarbage) {
    garbage.erase(path);
  }
  for (const auto& attachment : record.attachments) {
    attachments.insert_or_assign(attachment.key, attachment);
  }
  for (const auto& key : record.droppedAttachments) {
    attachments.erase(key);
  }
  for (const auto& hold : record.holds) {
    holds.insert_or_assign(hold.holder, hold);
  }
  for (const auto& holder : record.droppedHolds) {
    holds.erase(holder);
  }
}

SupervisorState Catalog::stateOf(const SupervisorId& id) const {
  SupervisorState state;
  if (const auto found = supervisors.find(id); found != supervisors.end()) {
    state.supervisor = found->second;
  }
  for (const auto& [key, stream] : streams) {
    if (key.supervisor == id) {
      state.streams.push_back(stream);
    }
  }
  for (const auto& [key, attachment] : attachments) {
    if (attachment.stream.supervisor == id) {
      state.attachments.push_back(attachment);
    }
  }
  std::ranges::stable_sort(state.attachments, {}, &Attachment::published);
  return state;
}

Record Catalog::snapshot() const {
  auto allSegments = entriesOf(segments);
  std::ranges::move(entriesOf(unused), std::back_inserter(allSegments));
  return {.position = position,
          .lastVersion = lastVersion,
          .segments = std::move(allSegments),
          .streams = entriesOf(streams),
          .tasks = entriesOf(tasks),
          .supervisors = entriesOf(supervisors),
          .lookups = entriesOf(lookups),
          .settings = {settings.begin(), settings.end()},
          .garbage = entriesOf(garbage),
          .attachments = entriesOf(attachments),
          .overlordTerm = overlordTerm,
          .holds = entriesOf(holds)};
}

}  // namespace henge
