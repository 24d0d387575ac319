// Queries, and any other route.
#include "apps/client/native_rows.hpp"
#include "apps/henge/query/sql_task.hpp"
#include "apps/repl/commands/command.hpp"
#include "base/text.hpp"
#include "query/sql/syntax/parser.hpp"

namespace henge::repl {
namespace {

/// The server ends a query at its own timeout.
constexpr Millis kQuerySilence = 25h;

/// The first item is the header. Rows so keep two columns of one name.
Json rowsUnderHeader(Json lists) {
  std::vector<std::string> names;
  std::ranges::transform(lists.items.at(0).items, std::back_inserter(names), &Json::text);
  lists.items.erase(lists.items.begin());
  for (auto& row : lists.items) {
    row.kind = Json::Kind::Object;
    row.keys = names;
  }
  return lists;
}

Json runNativeQuery(const Arguments& arguments) {
  const auto query = arguments.document(0).plain();
  const client::ServerCall call{"POST", "/druid/v2", query, kQuerySilence};
  return Json::parse(client::flatRowsOf(query, readBounded(*arguments.cluster.routes().open(call))));
}

Json listDatasources(const Arguments& arguments) {
  struct Totals {
    std::uint64_t segments = 0;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
    std::set<std::string> supervisors;
  };
  const auto list = arguments.cluster.ask(arguments.cluster.find(&NodeInfo::coordinator), ListSegments{});
  std::map<std::string, Totals> datasources;
  for (const auto& segment : list.published) {
    auto& totals = datasources[segment.datasource];
    ++totals.segments;
    totals.rows += segment.rows;
    totals.bytes += segment.bytes;
  }
  for (const auto& [name, streams] : list.streams) {
    for (const auto& stream : streams) {
      datasources[name].supervisors.insert(stream.key.supervisor.value);
    }
  }
  auto rows = listOf();
  for (const auto& [name, totals] : datasources) {
    rows.items.push_back(objectOf(
        {{"datasource", textOf(name)},
         {"segments", numberOf(totals.segments)},
         {"rows", numberOf(totals.rows)},
         {"bytes", numberOf(totals.bytes)},
         {"supervisors", listOf(std::vector(totals.supervisors.begin(), totals.supervisors.end()))}}));
  }
  return rows;
}

std::string drawDatasources(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"datasource", "segments", "rows", "bytes", "supervisors"}, columns);
}

Json callRoute(const Arguments& arguments) {
  static const std::map<std::string, const char*> kMethods{
      {"get", "GET"}, {"post", "POST"}, {"put", "PUT"}, {"delete", "DELETE"}};
  const auto* method = kMethods.at(arguments.choice(0, {"get", "post", "put", "delete"}));
  auto answer = arguments.cluster.call(method, arguments.text(1),
                                       arguments.has(2) ? arguments.document(2).plain() : "");
  return answer.kind == Json::Kind::Text && answer.text.empty() ? Json() : answer;
}

}  // namespace

Json awaitTask(const Context& context, const std::string& task) {
  const auto printer = client::makeRowPrinter(client::RowFormat::Json);
  awaitSqlTask(task, context.cluster.transport(), context.cluster.cancellation(), *printer);
  printer->finish();
  return Json::parse(printer->take());
}

Json runSql(const Context& context, const std::string& statement) {
  auto request =
      Json::parse(R"({"resultFormat": "array", "header": true, "context": {"sqlStringifyArrays": false}})");
  request.member("query") = textOf(statement);
  const auto body = request.plain();
  auto parsed = attempt([&] { return sql::parseStatement(statement); });
  const bool isTask = parsed.ok() && parsed.value().ingestion;
  const client::ServerCall call{"POST", isTask ? "/druid/v2/sql/task" : "/druid/v2/sql", body, kQuerySilence,
                                "application/json"};
  // Only the answer tells which task to stop.
  const auto answer = (isTask ? context.cluster.steady() : context.cluster).routes().open(call);
  auto value = Json::parse(readBounded(*answer));
  return answer->status() == 202 ? awaitTask(context, value["taskId"].text)
                                 : rowsUnderHeader(std::move(value));
}

CommandGroup dataCommands() {
  return {"Data",
          {{.name = "sql",
            .usage = "STATEMENT",
            .purpose = "Run SQL on one line. Without `sql` it goes on up to a semicolon",
            .example = "sql SELECT page, COUNT(*) FROM visits WHERE city = $city GROUP BY 1"},
           {"query", "JSON", "Run a native query, given or in a file", runNativeQuery, drawRows,
            R"(query {queryType: "timeBoundary", dataSource: "visits"})"},
           {"datasources", "", "List the datasources, with what is published of them", listDatasources,
            drawDatasources},
           {"http", "get|post|put|delete PATH [JSON]", "Call any route", callRoute, drawValue,
            "http get /druid/coordinator/v1/loadstatus"}}};
}

}  // namespace henge::repl
