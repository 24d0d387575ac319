// SQL, native queries and expressions: parsed, planned and run on a few rows, both live and sealed.
#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "query/expression/work_scope.hpp"
#include "query/native/native_query.hpp"
#include "query/sql/explain/explain.hpp"
#include "query/sql/ingestion/ingestion.hpp"
#include "query/sql/request/context.hpp"
#include "query/sql/syntax/parser.hpp"
#include "query/sql/syntax/secrets.hpp"
#include "query/sql/writers/row_writers.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/query/sql/querying.hpp"

namespace henge::fuzz {
namespace {

test::Database& database() {
  static auto sample = test::sampleDatabase();
  return sample;
}

/// Whether two runs may differ: by the clock, by chance, by showing how rows are stored, or by rounding.
bool isUnsteady(std::string_view text) {
  const auto lower = lowerCase(text);
  return std::ranges::any_of(std::array{"now", "rand", "segment", "var", "stddev"},
                             [&](const char* word) { return lower.find(word) != std::string::npos; });
}

void expectSameAnywhere(const std::string& query, std::string (*answer)(const std::string&, test::Layout)) {
  const auto live = answer(query, {});
  const auto sealed = answer(query, {.sealed = true, .servers = 2});
  if (!isUnsteady(query)) {
    expectSame(live, sealed, "An answer does not depend on where the rows are");
  }
}

std::string answerOf(const std::string& text, test::Layout layout) {
  auto planned = database().plan(text);
  const auto work = briefWork();
  const auto plan =
      planned.stages && layout.sealed ? database().lastStageOf(*planned.stages, layout, work) : planned.plan;
  const auto writer = sql::makeRowWriter({.format = sql::AnswerFormat::Arrays}, planned.outputs,
                                         {database().settings().zone});
  std::string answer;
  database().segments().run(plan, layout, work, [&](Chunk chunk) {
    writer->add(std::move(chunk));
    answer += writer->write();
    while (writer->hasRowsLeft()) {
      answer += writer->write();
    }
  });
  return answer;
}

void runSql(std::string_view input) {
  sql::Request request{std::string(input)};
  const auto statement = sql::parseStatement(input);
  sql::applyAssignments(request.context, statement.assignments);
  sql::maskSecrets(request);
  if (statement.ingestion) {
    const auto options = sql::readIngestionContext(request.context, {});
    sql::explained(sql::planIngestion(statement, database().catalog(), options, {}));
    return;
  }
  database().settings() = sql::readContext(request.context, {}).settings;
  const std::string text(input);
  sql::jsonOf(database().describe(text).plan);
  expectSameAnywhere(text, answerOf);
}

const Table& mixedRows() {
  static const auto kRows = test::tableOf("s:STRING n:LONG d:DOUBLE f:FLOAT tags:STRING", R"(
      ["2024-02-29T13:45:30.123Z", "apple", 3, 1.5, 0.1, ["a", "b"]],
      ["2024-03-10T10:30:00Z", null, null, null, null, null],
      ["2024-11-03T09:30:00Z", "7", -9223372036854775808, -1e308, 2, ["b"]],
      ["2024-12-31T23:59:59.999Z", "é😀", 9223372036854775807, 0, 0, ["c", "", "c"]])");
  return kRows;
}

void runNative(std::string_view input) {
  static test::Datasource sales([] {
    const auto* schema = "shop:STRING item:STRING tags:STRING units:LONG price:DOUBLE buyer:STRING";
    return std::vector{
        test::tableOf(schema, R"(["2024-01-01T01", "north", "apple", ["a", "b"], 3, 1.5, "ann"],
                                                ["2024-01-01T03", "south", "pear", null, null, 2, "7"])"),
        test::tableOf(schema, R"(["2024-01-02T01", null, "apple", ["b"], -5, null, ""],
                                                ["2024-01-02T02", "north", "é😀", ["b"], 9223372036854775807, 4, "ann"])")};
  }());
  expectSameAnywhere(std::string(input), [](const std::string& query, test::Layout layout) {
    return sales.ask(query, layout, briefWork());
  });
}

void runExpression(std::string_view input) {
  const auto work = briefWork();
  const expression::WorkScope scope(work);
  const auto expr = parseExpression(input);
  expect(isSameExpr(codec::decode<Expr>(codec::encode(expr)), expr), "An expression travels unchanged");
  const auto column = bindExpr(expr, mixedRows());
  expect(shapeOfExpr(expr, mixedRows()).type == column->type(), "An expression has the type foretold");
  const auto rows = test::rowsOf(*column);
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    const auto alone = bindExpr(expr, mixedRows().take({&row, 1}));
    // A row with one value is no list, and functions of arrays take it otherwise.
    expect(input.find("tags") != std::string_view::npos || test::identical(test::rowsOf(*alone), {rows[row]}),
           "A row's value does not depend on the other rows", std::to_string(row));
  }
}

}  // namespace

Target sqlTarget() {
  return {"sql", Target::Form::Text, runSql};
}

Target nativeTarget() {
  return {"native", Target::Form::Text, runNative};
}

Target expressionTarget() {
  return {"expression", Target::Form::Text, runExpression};
}

}  // namespace henge::fuzz
