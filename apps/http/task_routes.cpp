// Druid's API for batch tasks.
#include "apps/http/gateway.hpp"
#include "apps/http/row_reports.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

void postTask(const Call& call, std::string&& body) {
  const auto read = [body = std::move(body)] {
    const auto spec = readBatchSpec(body);
    return PostTask{{{spec.id.value_or(TaskId()), spec.type, spec.schema.datasource, !spec.appends}, body}};
  };
  const auto answer = [](const Call& posted, const TaskId& id) {
    posted.respond({JsonWriter().beginObject().key("task").text(id.value).endObject().take()});
  };
  call.gateway.offload(call.gateway.services().runtime.drivers(), read,
                       call.unlessFailed([answer](const Call& parsed, PostTask task) {
                         parsed.gateway.request(parsed.gateway.overlord(), std::move(task),
                                                parsed.unlessFailed(answer));
                       }));
}

void writeTaskError(JsonWriter& out, const TaskEntry& task) {
  out.key("errorMsg");
  task.state == TaskState::Failed ? out.text(task.error) : out.null();
}

/// A task that waits is RUNNING too, since Airflow takes any other word for a failure.
void sendTaskStatus(const Call& call, const TaskEntry& task) {
  const bool running = task.state == TaskState::Running;
  const std::string_view ended = task.state == TaskState::Succeeded ? "SUCCESS" : "FAILED";
  const std::string_view runner = task.attempts == 0 ? "WAITING" : "RUNNING";
  JsonWriter out;
  out.beginObject().key("task").text(task.id.value).key("status").beginObject();
  out.key("id").text(task.id.value).key("groupId").text(task.id.value).key("type").text(task.type);
  out.key("createdTime").text(formatTime(task.created)).key("dataSource").text(task.datasource);
  out.key("statusCode").text(running ? "RUNNING" : ended).key("status").text(running ? "RUNNING" : ended);
  out.key("runnerStatusCode").text(running ? runner : "NONE");
  out.key("duration").integer(running ? -1 : (task.ended - task.created).count());
  writeTaskError(out, task);
  call.respond({out.endObject().endObject().take()});
}

void sendTaskReport(const Call& call, const TaskEntry& task) {
  if (task.state == TaskState::Running) {
    fail(ErrorKind::NotFound, "Task [{}] has no report until it ends", task.id.value);
  }
  JsonWriter out;
  out.beginObject().key("ingestionStatsAndErrors").beginObject().key("type").text("ingestionStatsAndErrors");
  out.key("taskId").text(task.id.value).key("payload").beginObject().key("ingestionState").text("COMPLETED");
  writeBadRows(out.key("unparseableEvents").beginObject().key("buildSegments"), task.rows);
  writeRowCounts(out.endObject().key("rowStats").beginObject().key("buildSegments"), task.rows);
  writeTaskError(out.endObject(), task);
  call.respond({out.endObject().endObject().endObject().take()});
}

template <void (*kSend)(const Call&, const TaskEntry&)>
void getTask(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.overlord(), GetTask{{call.id}}, call.unlessFailed(kSend));
}

}  // namespace

std::vector<Route> taskRoutes() {
  return {{"POST", "/druid/indexer/v1/task", postTask},
          {"GET", "/druid/indexer/v1/task/*/status", getTask<sendTaskStatus>},
          {"GET", "/druid/indexer/v1/task/*/reports", getTask<sendTaskReport>}};
}

}  // namespace henge::http
