// The catalog's live entries at one position, and the records that move it to the next.
#pragma once

#include "storage/entries.hpp"
#include "storage/lookups.hpp"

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
};
HENGE_FIELDS(Record, position, lastVersion, segments, streams, tasks, supervisors, endedSupervisors,
             taskSpecs, lookups, droppedLookups)

/// Leaves out what only history needs: tasks that have ended, and segments that are wholly hidden.
struct Catalog {
  Position position{};
  Version lastVersion{};
  std::map<SegmentId, SegmentEntry> segments{};
  std::map<StreamKey, StreamEntry> streams{};
  std::map<TaskId, TaskEntry> tasks{};
  std::map<SupervisorId, SupervisorEntry> supervisors{};
  Lookups lookups{};

  void apply(const Record& record);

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
