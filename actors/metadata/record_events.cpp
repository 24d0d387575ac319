#include "actors/metadata/record_events.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

std::string fateOf(const SegmentEntry& segment, Position record) {
  if (segment.visible().empty()) {
    return "retired";
  }
  if (segment.unusedSince) {
    return "unused";
  }
  return segment.published == record ? "published" : "changed";
}

}  // namespace

std::vector<ClusterEvent> eventsOf(const Record& record) {
  using enum EventTopic;
  std::vector<ClusterEvent> events;
  events.reserve(record.segments.size());
  for (const auto& segment : record.segments) {
    events.push_back({Segment, fateOf(segment, record.position), segment.file.id.value,
                      fmt::format("rows: {}, bytes: {}", segment.rows, segment.file.bytes)});
  }
  for (const auto& task : record.tasks) {
    const auto kind = fmt::format("{} of [{}]", task.type, task.datasource);
    if (task.state == TaskState::Failed) {
      events.push_back({Task, "failed", task.id.value, kind + ": " + excerpt(task.error)});
    } else if (task.state == TaskState::Succeeded) {
      events.push_back({Task, "succeeded", task.id.value, kind});
    } else if (task.submitted == record.position) {
      events.push_back({Task, "submitted", task.id.value, kind});
    }
  }
  for (const auto& supervisor : record.supervisors) {
    events.push_back(
        {Supervisor, supervisor.suspended ? "suspended" : "stored", supervisor.stream.supervisor.value,
         fmt::format("revision {} for [{}]", supervisor.revision.value, supervisor.stream.datasource)});
  }
  for (const auto& id : record.endedSupervisors) {
    events.push_back({Supervisor, "terminated", id.value});
  }
  return events;
}

}  // namespace henge
