// The catalog's live entries at one position, and the records that move it to the next.
#pragma once

#include "storage/lookups.hpp"
#include "storage/stream_entry.hpp"
#include "storage/task_entry.hpp"

namespace henge {

/// Entries as they are from this position on. Applying a record takes no decisions.
struct Record {
  Position position{};
  Version lastVersion{};
  std::vector<SegmentEntry> segments{};
  std::vector<StreamEntry> streams{};
  std::vector<TaskEntry> tasks{};
  std::vector<SupervisorEntry> supervisors{};
  std::vector<SupervisorId> endedSupervisors{};
  /// The JSON of a task that this record submits.
  std::vector<std::pair<TaskId, std::string>> taskSpecs{};
  std::vector<LookupEntry> lookups{};
  std::vector<LookupKey> droppedLookups{};
  /// Null removes a setting.
  std::map<std::string, std::optional<std::string>> settings{};
  std::vector<Garbage> garbage{};
  /// The paths that are no longer garbage: deleted, or claimed by a task.
  std::vector<std::string> droppedGarbage{};
  std::vector<Attachment> attachments{};
  std::vector<std::string> droppedAttachments{};
  std::vector<SupervisorVersion> history{};
  /// Zero leaves it as it is.
  Position overlordTerm{};
  std::vector<FileHold> holds{};
  std::vector<std::string> droppedHolds{};
};
HENGE_FIELDS(Record, position, lastVersion, segments, streams, tasks, supervisors, endedSupervisors,
             taskSpecs, lookups, droppedLookups, settings, garbage, droppedGarbage, attachments,
             droppedAttachments, history, overlordTerm, holds, droppedHolds)

/// Leaves out what only history needs: tasks that have ended, earlier specs, and segments that are wholly
/// hidden.
struct Catalog {
  Position position{};
  Version lastVersion{};
  std::map<SegmentId, SegmentEntry> segments{};
  std::map<StreamKey, StreamEntry> streams{};
  std::map<TaskId, TaskEntry> tasks{};
  std::map<SupervisorId, SupervisorEntry> supervisors{};
  Lookups lookups{};
  /// JSON that operators posted, by keys such as "compaction/DATASOURCE".
  std::map<std::string, std::string> settings{};
  /// Marked unused, and so not among `segments`.
  std::map<SegmentId, SegmentEntry> unused{};
  /// By path.
  std::map<std::string, Garbage> garbage{};
  /// By key.
  std::map<std::string, Attachment> attachments{};
  /// The record by which the latest overlord took over. Zero if none has.
  Position overlordTerm{};
  /// By holder.
  std::map<std::string, FileHold> holds{};

  void apply(const Record& record);

  [[nodiscard]] SupervisorState stateOf(const SupervisorId& id) const;

  /// The record that turns an empty catalog into this one.
  [[nodiscard]] Record snapshot() const;
};

template <class Key, class Entry>
std::vector<Entry> entriesOf(const std::map<Key, Entry>& entries) {
  std::vector<Entry> list;
  list.reserve(entries.size());
  for (const auto& [key, entry] : entries) {
    list.push_back(entry);
  }
  return list;
}

}  // namespace henge
