#include "tests/query/expression/evaluating.hpp"

#include <sstream>

#include "base/array.hpp"
#include "base/text.hpp"
#include "query/expression/batch.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/datasource.hpp"

namespace henge::test {
namespace {

std::string spell(const Value& value, ValueType type) {
  if (isNull(value)) {
    return "null";
  }
  const auto text = std::get<std::string>(convert(value, ValueType::String));
  if (!isArray(type)) {
    return isNumeric(type) ? text : "'" + text + "'";
  }
  std::string elements;
  for (const auto& element : decodeArray(text, elementTypeOf(type))) {
    elements.append(elements.empty() ? "" : ",").append(spell(element, elementTypeOf(type)));
  }
  return '[' + elements + ']';
}

/// With a second source, `s` has no dictionary to be evaluated on.
Expr withoutDictionary(Expr expr) {
  forEachNode(expr, [](Expr& node) {
    if (node.kind == Expr::Kind::Column && node.name == "s") {
      node = parseExpression("if(notnull(__time), s, null)");
    }
  });
  return expr;
}

}  // namespace

const Table& expressionSample() {
  static const auto kSample = tableOf("s:STRING n:LONG d:DOUBLE f:FLOAT tags:STRING", R"(
      ["2024-02-29T13:45:30.123Z", "apple", 3, 1.5, 0.1, ["a", "b"]],
      ["2024-03-10T10:30:00Z", null, null, null, null, null],
      ["2024-11-03T09:30:00Z", "7", -2, -0.5, 2, ["b"]],
      ["2024-12-31T23:59:59.999Z", "", 0, 0, 0, ["c", "a", "c"]])");
  return kSample;
}

std::string resultsOf(const Expr& expr, const Table& table) {
  ColumnNames read;
  addColumnsOf(expr, read);
  const auto column = bindExpr(expr, table);
  const expression::Batch batch{column->readAll(), column->dictionary()};
  std::string results;
  for (std::size_t row = 0; row < (read.empty() ? 1 : table.rows); ++row) {
    std::string values;
    const Range range{batch.values.rowStart(row), batch.values.rowStart(row + 1)};
    for (auto at = range.begin; at < range.end; ++at) {
      values.append(values.empty() ? "" : ",").append(spell(batch.valueAt(at), column->type()));
    }
    results.append(row == 0 ? "" : " | ").append(range.size() > 1 ? '{' + values + '}' : values);
  }
  return results;
}

void checkExpressions(std::string_view lines) {
  std::istringstream in{std::string(trim(lines))};
  for (std::string line; std::getline(in >> std::ws, line);) {
    INFO(line);
    const auto arrow = line.find(" => ");
    const auto expected = line.substr(arrow + 4);
    Expr expr;
    auto results = attempt([&] { return resultsOf(expr = parseExpression(line.substr(0, arrow))); });
    if (!results.ok()) {
      CHECK_THAT(results.error().what(), Catch::Contains(expected[0] == '!' ? expected.substr(2) : line));
      CHECK(results.error().kind() != ErrorKind::Internal);
      continue;
    }
    CHECK(results.value() == expected);
    CHECK(resultsOf(withoutDictionary(expr)) == expected);
    CHECK(shapeOfExpr(expr, expressionSample()).type == bindExpr(expr, expressionSample())->type());
  }
}

}  // namespace henge::test
