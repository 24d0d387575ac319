#include "apps/http/sql_routes.hpp"

#include "apps/http/answer_stream.hpp"
#include "apps/http/traffic/forwarding.hpp"
#include "query/sql/request/posted_query.hpp"
#include "query/sql/writers/row_writers.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

constexpr std::string_view kFormType = "application/x-www-form-urlencoded";

/// No statement starts with a brace, so JSON is known whatever it is labelled. Null for another type.
std::optional<sql::PostedQuery> readSqlBody(std::string_view contentType, std::string body) {
  const auto type = lowerCase(trim(contentType.substr(0, contentType.find(';'))));
  if (type == "application/json" || trim(withoutByteOrderMark(body)).starts_with('{')) {
    return sql::readPostedJson(body);
  }
  // `curl -d` labels any text as a form. One that was encoded has no spaces, and a plus in any other is a
  // plus.
  if (type == kFormType && body.find(' ') == std::string::npos) {
    std::ranges::replace(body, '+', ' ');
    return sql::readPostedText(decodeUrlPart(body));
  }
  const bool isText = type == "text/plain" || type == kFormType || type.empty();
  return isText ? std::optional(sql::readPostedText(body)) : std::nullopt;
}

std::string forwardedBodyOf(const sql::Request& request, const sql::AnswerShape& shape) {
  constexpr std::array kFormats{"object", "array", "objectLines", "arrayLines", "csv"};
  JsonWriter out;
  sql::writeRequest(out.beginObject(), request);
  out.key("resultFormat").text(kFormats.at(static_cast<std::size_t>(shape.format)));
  out.key("header").flag(shape.hasHeader).key("typesHeader").flag(shape.hasTypes);
  return out.key("sqlTypesHeader").flag(shape.hasSqlTypes).endObject().take();
}

void postSql(const Call& call, std::string&& body) {
  planPostedSql(call, std::move(body), SqlUse::Query, answerSql);
}

void cancelSql(const Call& call, std::string&& /*body*/) {
  cancelQueries(call, [call](bool found) {
    call.respond(found ? Response{{}, 202}
                       : errorResponse({ErrorKind::NotFound,
                                        fmt::format("No query [{}] is running", excerpt(call.id))}));
  });
}

}  // namespace

Response sqlRefusal(const Error& error, const SqlOutcome& outcome) {
  outcome.inquiry->finish(error);
  const auto& place = outcome.position;
  auto refusal = place ? sqlErrorResponse(error, place->line, place->column) : queryErrorResponse(error);
  refusal.headers = {{"X-Druid-SQL-Query-Id", outcome.id}, {"X-Druid-Query-Id", outcome.id}};
  outcome.inquiry->addHeadersTo(refusal);
  return refusal;
}

void answerSql(const Call& call, const sql::AnswerShape& shape, SqlOutcome outcome) {
  const auto streaming = attempt([&] {
    auto& [query, settings, timeout, options, stringifiesArrays, task, remote] = outcome.planned.value();
    if (remote) {
      forwardQuery(call, outcome.inquiry,
                   {remote->cluster, "/druid/v2/sql",
                    std::make_shared<const std::string>(forwardedBodyOf(remote->request, shape)), timeout,
                    Headers{{"X-Druid-SQL-Query-Id", outcome.id}}});
      return;
    }
    auto writer = sql::makeRowWriter(shape, std::move(query.outputs),
                                     {settings.zone, stringifiesArrays.value_or(true)});
    streamAnswer(call, outcome.inquiry,
                 {std::move(query.plan), std::move(writer), outcome.id, timeout, options},
                 {Headers{{"X-Druid-SQL-Query-Id", outcome.id}},
                  shape.hasHeader ? Headers{{"X-Druid-SQL-Header-Included", "yes"}} : Headers(),
                  sql::contentTypeOf(shape.format)},
                 std::move(query.stages));
  });
  if (!streaming.ok()) {
    call.respond(sqlRefusal(streaming.error(), outcome));
  }
}

void planPostedSql(const Call& call, std::string body, SqlUse use, SqlAnswerer answer) {
  call.offload(
      [type = call.contentType, body = std::move(body)]() mutable {
        return readSqlBody(type, std::move(body));
      },
      [use, answer](const Call& read, std::optional<sql::PostedQuery> posted) {
        if (!posted) {
          read.respond(errorResponse(
              415, fmt::format("Content-Type [{}] is not supported; use application/json, text/plain or {}",
                               excerpt(read.contentType), kFormType)));
          return;
        }
        const auto then = [read, answer, shape = posted->shape](SqlOutcome outcome) {
          answer(read, shape, std::move(outcome));
        };
        planSql(read, std::move(posted->request), use, then);
      });
}

std::vector<Route> sqlRoutes() {
  return {{"POST", "/druid/v2/sql", postSql, Need::QueryToken},
          {"DELETE", "/druid/v2/sql/*", cancelSql, Need::QueryToken}};
}

}  // namespace henge::http
