// Druid's API for batch tasks.
#include "apps/http/row_reports.hpp"
#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"
#include "ingest/task/task.hpp"

namespace henge::http {
namespace {

void postTask(const Call& call, std::string&& body) {
  const auto read = [body = std::move(body), maxTimeChunks = call.gateway.services().maxTimeChunks] {
    return PostTask{{describeTask(body, maxTimeChunks), body}};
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

void sendTaskStatus(const Call& call, const TaskEntry& task) {
  const auto [status, runnerStatus, duration] = statusOf(task);
  JsonWriter out;
  out.beginObject().key("task").text(task.id.value).key("status").beginObject();
  out.key("id").text(task.id.value).key("groupId").text(task.id.value).key("type").text(task.type);
  out.key("createdTime").text(formatTime(task.created)).key("dataSource").text(task.datasource);
  out.key("statusCode").text(status).key("status").text(status);
  out.key("runnerStatusCode").text(runnerStatus).key("duration").integer(duration.count());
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
