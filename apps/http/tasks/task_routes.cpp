// Druid's API for one task.
#include "apps/http/access/specs.hpp"
#include "apps/http/tasks/queue_routes.hpp"
#include "apps/http/tasks/task_json.hpp"
#include "base/iso_time.hpp"
#include "ingest/task/secrets.hpp"

namespace henge::http {
namespace {

void sendName(const Call& call, std::string_view key, std::string_view name) {
  call.respond({JsonWriter().beginObject().key(key).text(name).endObject().take()});
}

void postTask(const Call& call, std::string&& body) {
  const auto read = [caller = call.caller, body = std::move(body),
                     maxTimeChunks = call.gateway.services().maxTimeChunks] {
    return PostTask{{describeTaskAs(*caller, body, maxTimeChunks), body}};
  };
  const auto answer = [](const Call& posted, const TaskId& id) { sendName(posted, "task", id.value); };
  call.offload(read, [answer](const Call& parsed, PostTask task) {
    parsed.gateway.request(parsed.gateway.overlord(), std::move(task), parsed.unlessFailed(answer));
  });
}

void getTaskPayload(const Call& call, std::string&& /*body*/) {
  const auto send = [](const Call& masked, const std::string& spec) {
    JsonWriter out;
    out.beginObject().key("task").text(masked.id).key("payload").token(spec);
    masked.respond({out.endObject().take()});
  };
  const auto mask = [send](const Call& found, std::string spec) {
    found.offload([spec = std::move(spec)] { return specWithoutSecrets(spec); }, send);
  };
  call.gateway.request(call.gateway.metadata(), GetTaskSpec{{call.id}}, call.unlessFailed(mask));
}

void sendTaskStatus(const Call& call, const TaskEntry& task) {
  JsonWriter out;
  writeTaskStatus(out.beginObject().key("task").text(task.id.value).key("status"), task,
                  call.gateway.directory());
  call.respond({out.endObject().take()});
}

void sendTaskReports(const Call& call, const TaskEntry& task) {
  if (task.state == TaskState::Running && task.attempts == 0) {
    fail(ErrorKind::NotFound, "Task [{}] has no report until it begins", task.id.value);
  }
  JsonWriter out;
  writeTaskReports(out, task);
  call.respond({out.take()});
}

void sendTaskProgress(const Call& call, const TaskEntry& task) {
  JsonWriter out;
  writeTaskProgress(out, task);
  call.respond({out.take()});
}

/// A negative offset counts from the end.
void sendTaskLog(const Call& call, const TaskEntry& task) {
  const auto given = call.parameter("offset").value_or("0");
  const auto offset = parseLong(given);
  if (!offset) {
    fail(ErrorKind::InvalidInput, "Parameter [offset] must be a whole number, not [{}]", excerpt(given));
  }
  const auto& log = task.progress.log;
  const auto start =
      std::clamp<std::int64_t>(*offset < 0 ? std::ssize(log) + *offset : *offset, 0, std::ssize(log));
  call.respond({.body = log.substr(static_cast<std::size_t>(start)),
                .headers = {{"X-Content-Type-Options", "nosniff"}},
                .contentType = "text/plain; charset=utf-8"});
}

/// Those that have not since been replaced or killed.
void sendTaskSegments(const Call& call, const TaskEntry& task) {
  const auto send = [](const Call& found, const std::vector<SegmentEntry>& segments) {
    found.respond(
        {JsonWriter().texts(segments, [](const auto& segment) { return segment.file.id.value; }).take()});
  };
  const SegmentFilter made{.datasource = task.datasource,
                           .versions = std::set{formatTime(task.attempt.value)}};
  call.gateway.request(call.gateway.metadata(), FindSegments{made}, call.unlessFailed(send));
}

template <void (*kSend)(const Call&, const TaskEntry&)>
void getTask(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.overlord(), GetTask{{call.id}}, call.unlessFailed(kSend));
}

/// As in Druid, it is no error that the task has ended.
void shutDownKnownTask(const Call& call, const TaskEntry& task) {
  call.gateway.request(call.gateway.overlord(), ShutDownTasks{task.id}, [call](const Result<Done>& stopped) {
    stopped.ok() || stopped.error().kind() == ErrorKind::NotFound
        ? sendName(call, "task", call.id)
        : call.respond(errorResponse(stopped.error()));
  });
}

void shutDownAllTasks(const Call& call, std::string&& /*body*/) {
  call.gateway.request(
      call.gateway.overlord(), ShutDownTasks{call.id},
      call.unlessFailed([](const Call& stopped, Done) { sendName(stopped, "dataSource", stopped.id); }));
}

}  // namespace

std::vector<Route> taskRoutes() {
  auto routes = taskQueueRoutes();
  routes.insert(routes.end(),
                {{"POST", "/druid/indexer/v1/task", postTask, Need::IngestToken},
                 {"GET", "/druid/indexer/v1/task/*", getTaskPayload, Need::ReadTask},
                 {"GET", "/druid/indexer/v1/task/*/status", getTask<sendTaskStatus>, Need::ReadTask},
                 {"GET", "/druid/indexer/v1/task/*/reports", getTask<sendTaskReports>, Need::ReadTask},
                 {"GET", "/druid/indexer/v1/task/*/log", getTask<sendTaskLog>, Need::ReadTask},
                 {"GET", "/druid/indexer/v1/task/*/segments", getTask<sendTaskSegments>, Need::ReadTask},
                 {"GET", "/henge/v1/tasks/*/progress", getTask<sendTaskProgress>, Need::ReadTask},
                 {"POST", "/druid/indexer/v1/task/*/shutdown", getTask<shutDownKnownTask>, Need::WriteTask},
                 {"POST", "/druid/indexer/v1/datasources/*/shutdownAllTasks", shutDownAllTasks,
                  Need::WriteDatasource}});
  return routes;
}

}  // namespace henge::http
