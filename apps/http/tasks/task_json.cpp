#include "apps/http/tasks/task_json.hpp"

#include "apps/http/node_ports.hpp"
#include "apps/http/row_reports.hpp"
#include "apps/http/sql_task_report.hpp"
#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"
#include "ingest/sql/sql_spec.hpp"

namespace henge::http {
namespace {

void writeTaskError(JsonWriter& out, const TaskEntry& task) {
  out.key("errorMsg");
  task.state == TaskState::Failed ? out.text(task.error) : out.null();
}

/// That of its first peon.
void writeTaskLocation(JsonWriter& out, const TaskEntry& task, const Directory& directory) {
  const auto& peons = task.progress.peons;
  out.key("location").beginObject().key("host");
  peons.empty() ? out.null() : out.text(peons[0].host);
  const auto port = peons.empty() ? kNoPort : peons[0].port;
  const bool isHttps = std::ranges::any_of(directory.nodes, [&](const NodeInfo& node) {
    return tlsPortOf(node.facts) == port && port != kNoPort && node.facts.host == peons[0].host;
  });
  out.key("port")
      .integer(isHttps ? kNoPort : port)
      .key("tlsPort")
      .integer(isHttps ? port : kNoPort)
      .endObject();
}

JsonWriter& beginReport(JsonWriter& out, std::string_view type, const TaskEntry& task) {
  out.key(type).beginObject().key("type").text(type).key("taskId").text(task.id.value);
  return out.key("payload").beginObject();
}

std::string_view ingestionStateOf(const TaskEntry& task) {
  if (task.state != TaskState::Running) {
    return "COMPLETED";
  }
  return task.progress.stage == TaskStage::Publishing ? "SEGMENT_AVAILABILITY_WAIT" : "BUILD_SEGMENTS";
}

void writeIngestionReport(JsonWriter& out, const TaskEntry& task) {
  beginReport(out, "ingestionStatsAndErrors", task).key("ingestionState").text(ingestionStateOf(task));
  writeBadRows(out.key("unparseableEvents").beginObject().key("buildSegments"), task.rows);
  // Druid has the counts in one of these two places, by the task's type and whether it has ended.
  writeRowCounts(out.endObject().key("rowStats").beginObject().key("buildSegments"), task.rows);
  writeRowCounts(out.key("totals").beginObject().key("buildSegments"), task.rows);
  writeTaskError(out.endObject().endObject(), task);
  out.key("segmentAvailabilityConfirmed").flag(task.state == TaskState::Succeeded);
  out.key("segmentsRead").count(task.segmentsRead).key("segmentsPublished").count(task.segmentsPublished);
  out.endObject().endObject();
}

void writeKillReport(JsonWriter& out, const TaskEntry& task) {
  beginReport(out, "killUnusedSegments", task).key("numSegmentsKilled").count(task.kills.segments);
  out.key("numBatchesProcessed").count(task.kills.batches).endObject().endObject();
}

std::string_view stageOf(const TaskEntry& task) {
  static constexpr std::array kStages{"waiting", "pending", "preparing", "building", "publishing"};
  return task.state == TaskState::Running ? kStages.at(static_cast<std::size_t>(task.progress.stage))
                                          : "ended";
}

void writeWorkDone(JsonWriter& out, const PeonProgress& work) {
  out.key("bytesFound").count(work.bytesFound).key("bytesRead").count(work.bytesRead);
  writeRowCounts(out.key("segments").count(work.segments).key("rows"), work.rows);
}

}  // namespace

void writeTaskStatus(JsonWriter& out, const TaskEntry& task, const Directory& directory) {
  const auto [status, runnerStatus, duration] = statusOf(task);
  out.beginObject().key("id").text(task.id.value).key("groupId").text(task.id.value);
  out.key("type").text(task.type).key("dataSource").text(task.datasource);
  const auto created = formatTime(task.created);
  out.key("createdTime").text(created).key("queueInsertionTime").text(created);
  out.key("statusCode").text(status).key("status").text(status);
  out.key("runnerStatusCode").text(runnerStatus).key("duration").integer(duration.count());
  writeTaskLocation(out, task, directory);
  writeTaskError(out, task);
  out.endObject();
}

void writeBriefTaskStatus(JsonWriter& out, const TaskEntry& task, const Directory& directory) {
  const auto [status, runnerStatus, duration] = statusOf(task);
  out.beginObject().key("id").text(task.id.value).key("status").text(status);
  writeTaskLocation(out.key("duration").integer(duration.count()), task, directory);
  writeTaskError(out, task);
  out.endObject();
}

void writeTaskReports(JsonWriter& out, const TaskEntry& task) {
  out.beginObject();
  task.effect == TaskEffect::Kill ? writeKillReport(out, task) : writeIngestionReport(out, task);
  if (task.type == kSqlTaskType) {
    writeSqlTaskReport(out, task);
  }
  out.endObject();
}

void writeTaskProgress(JsonWriter& out, const TaskEntry& task) {
  out.beginObject().key("task").text(task.id.value).key("status").text(statusOf(task).status);
  out.key("stage").text(stageOf(task)).key("attempts").count(task.attempts).key("peons").beginArray();
  PeonProgress all{.rows = task.rows};
  for (const auto& peon : task.progress.peons) {
    out.beginObject().key("worker").text(fmt::format("{}:{}", peon.host, peon.port));
    writeWorkDone(out.key("phase").text(peon.phase), peon);
    out.endObject();
    all.bytesFound += peon.bytesFound;
    all.bytesRead += peon.bytesRead;
    all.segments += peon.segments;
  }
  writeWorkDone(out.endArray(), all);
  out.endObject();
}

}  // namespace henge::http
