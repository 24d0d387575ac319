// Druid's API for SQL ingestion.
#include "apps/http/sql_routes.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

/// As in Druid, only a statement that could be parsed has its error within a task's status.
Response sqlTaskRefusal(const Error& error, const SqlOutcome& outcome) {
  auto refusal = sqlRefusal(error, outcome);
  if (outcome.wasParsed) {
    JsonWriter out;
    out.beginObject().key("taskId").text(outcome.id).key("state").text("FAILED");
    refusal.body = out.key("error").token(refusal.body).endObject().take();
  }
  return refusal;
}

void submitSqlTask(const Call& call, const sql::AnswerShape& shape, SqlOutcome outcome) {
  if (outcome.planned.ok() && !outcome.planned.value().task) {
    answerSql(call, shape, std::move(outcome));
    return;
  }
  const auto posting = attempt([&] {
    PostTask post{*std::exchange(outcome.planned.value().task, std::nullopt)};
    call.gateway.request(call.gateway.overlord(), std::move(post), [call, outcome](Result<TaskId> id) {
      if (!id.ok()) {
        call.respond(sqlTaskRefusal(id.error(), outcome));
        return;
      }
      outcome.inquiry->finish();
      JsonWriter out;
      out.beginObject().key("taskId").text(id.value().value).key("state").text("RUNNING");
      call.respond({out.endObject().take(), 202});
    });
  });
  if (!posting.ok()) {
    call.respond(sqlTaskRefusal(posting.error(), outcome));
  }
}

void postSqlTask(const Call& call, std::string&& body) {
  planPostedSql(call, std::move(body), SqlUse::Task, submitSqlTask);
}

}  // namespace

std::vector<Route> sqlTaskRoutes() {
  return {{"POST", "/druid/v2/sql/task", postSqlTask, Need::IngestToken}};
}

}  // namespace henge::http
