#include "apps/http/sql_task_report.hpp"

#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"
#include "ingest/sql/external_check.hpp"

namespace henge::http {
namespace {

/// As in Druid, a task's error starts with its code, if it has one.
std::pair<std::string_view, std::string_view> codeAndMessageOf(std::string_view error) {
  static const std::set<std::string_view> kCodes{
      kParseFault,      "ColumnTypeNotSupported", "InsertCannotBeEmpty",
      "InsertTimeNull", "InsertTimeOutOfBounds",  "TooManyWarnings"};
  const auto colon = error.find(": ");
  if (colon != std::string_view::npos && kCodes.contains(error.substr(0, colon))) {
    return {error.substr(0, colon), error.substr(colon + 2)};
  }
  return {"UnknownError", error};
}

void writeFault(JsonWriter& out, const TaskEntry& task, std::string_view code, std::string_view message) {
  out.beginObject().key("taskId").text(task.id.value).key("error").beginObject();
  out.key("errorCode").text(code).key("errorMessage").text(message).endObject().endObject();
}

void writeQueryStatus(JsonWriter& out, const TaskEntry& task) {
  const auto [status, runnerStatus, duration] = statusOf(task);
  out.beginObject().key("status").text(status).key("startTime").text(formatTime(task.created));
  out.key("durationMs").integer(duration.count()).key("workers").beginObject().endObject();
  out.key("pendingTasks").integer(0).key("runningTasks").integer(task.state == TaskState::Running ? 1 : 0);
  if (task.state == TaskState::Failed) {
    const auto [code, message] = codeAndMessageOf(task.error);
    writeFault(out.key("errorReport"), task, code, message);
  } else if (task.state == TaskState::Succeeded) {
    // A task succeeds only once its rows can be queried.
    out.key("segmentLoadStatus").beginObject().key("state").text("SUCCESS");
    out.key("totalSegments").count(task.segmentsPublished).key("pendingSegments").integer(0).endObject();
  }
  out.key("warnings").beginArray();
  for (const auto& row : task.rows.samples) {
    writeFault(out, task, kParseFault, fmt::format("{}: {}", row.place, row.problem));
  }
  out.endArray().endObject();
}

/// The whole statement is stage 0 of worker 0.
void writeCounters(JsonWriter& out, const RowReport& rows) {
  out.beginObject().key("0").beginObject().key("0").beginObject();
  out.key("input0").beginObject().key("type").text("channel");
  out.key("rows").beginArray().count(rows.processed + rows.processedWithError).endArray();
  out.key("bytes").beginArray().count(rows.bytes).endArray().endObject();
  if (const auto bad = rows.unparseable + rows.processedWithError; bad > 0) {
    out.key("warnings").beginObject().key("type").text("warnings").key(kParseFault).count(bad).endObject();
  }
  out.endObject().endObject().endObject();
}

void writeStages(JsonWriter& out, const TaskEntry& task) {
  out.beginArray().beginObject().key("stageNumber").integer(0).key("workerCount").integer(1).key("phase");
  if (task.state == TaskState::Running) {
    out.text("READING_INPUT");
  } else {
    out.text(task.state == TaskState::Failed ? "FAILED" : "FINISHED");
  }
  out.endObject().endArray();
}

}  // namespace

void writeSqlTaskReport(JsonWriter& out, const TaskEntry& task) {
  out.key("multiStageQuery").beginObject().key("type").text("multiStageQuery");
  out.key("taskId").text(task.id.value).key("payload").beginObject();
  writeQueryStatus(out.key("status"), task);
  writeStages(out.key("stages"), task);
  writeCounters(out.key("counters"), task.state == TaskState::Running ? task.progress.rows() : task.rows);
  out.endObject().endObject();
}

}  // namespace henge::http
