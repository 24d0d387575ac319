#include "query/expression/functions.hpp"
#include "query/sql/functions/functions.hpp"
#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

using sql::TypeKind;

std::string shapeOf(const Expr& expr) {
  if (expr.kind == Expr::Kind::Literal) {
    return textOf(expr.value);
  }
  if (expr.kind != Expr::Kind::Call || expr.isCallOf("array_literal")) {
    return expr.name;
  }
  std::string arguments;
  for (const auto& argument : expr.arguments) {
    arguments.append(arguments.empty() ? "" : ", ").append(shapeOf(argument));
  }
  return fmt::format("{}({})", expr.name, arguments);
}

std::string shapeOfCall(std::string_view name, std::vector<sql::Typed> arguments) {
  return shapeOf(sql::callFunction(name, std::move(arguments), {}).expr);
}

sql::Typed columnOfKind(TypeKind kind) {
  return {Expr::column("x"), {kind}};
}

sql::Typed textConstant(const char* text) {
  return {Expr::literal(text), {TypeKind::Varchar}};
}

TEST_CASE("SQL converts a constant and leaves the column beside it bare") {
  const auto whole = columnOfKind(TypeKind::Bigint);
  const auto time = columnOfKind(TypeKind::Timestamp);
  CHECK(shapeOfCall(">", {whole, textConstant("5")}) == "gt(x, 5)");
  CHECK(shapeOfCall("<", {textConstant("5.5"), whole}) == "lt(5.5, x)");
  CHECK(shapeOfCall("=", {columnOfKind(TypeKind::Double), textConstant("5")}) == "eq(x, 5.0)");
  CHECK(shapeOfCall("=", {columnOfKind(TypeKind::Varchar), {Expr::literal(5), {TypeKind::Integer}}}) ==
        "eq(cast(x, DOUBLE), 5.0)");
  CHECK(shapeOfCall("BETWEEN", {time, textConstant("1970-01-01"), textConstant("1970-01-01 00:00:01")}) ==
        "and(ge(x, 0), le(x, 1000))");
  CHECK(shapeOfCall("TIME_IN_INTERVAL", {time, textConstant("1970/PT1S")}) == "and(ge(x, 0), lt(x, 1000))");
  CHECK(shapeOfCall("IN", {whole, textConstant("1"), textConstant("2")}) ==
        "scalar_in_array(x, array_literal)");
  CHECK(shapeOfCall("DATE_TRUNC", {textConstant("week"), time}) == "timestamp_floor(x, P1W, null, UTC)");
  CHECK(shapeOfCall("TIME_FLOOR", {time, textConstant("P1W")}) == "timestamp_floor(x, P1W, null, UTC)");
}

TEST_CASE("A cast that changes no value adds nothing") {
  using enum TypeKind;
  for (const auto& [from, to] : {std::pair{Timestamp, Timestamp},
                                 {Date, Timestamp},
                                 {Bigint, Timestamp},
                                 {Timestamp, Bigint},
                                 {Bigint, Integer},
                                 {Decimal, Double},
                                 {Varchar, Varchar}}) {
    CHECK(shapeOf(sql::castTo(columnOfKind(from), {to}, {}).expr) == "x");
  }
}

TEST_CASE("The keys of a join get one type") {
  auto whole = columnOfKind(TypeKind::Bigint);
  auto text = columnOfKind(TypeKind::Varchar);
  sql::makeComparable(whole, text, {});
  CHECK(shapeOf(whole.expr) == "cast(x, DOUBLE)");
  CHECK(shapeOf(text.expr) == "cast(x, DOUBLE)");
}

TEST_CASE("Nested forms that read a value twice grow only linearly") {
  auto db = sampleDatabase();
  std::string value = "units";
  std::string test = "units > 2";
  for (int level = 0; level < 30; ++level) {
    value = fmt::format("NULLIF({}, {})", value, level + 4);
    test = fmt::format("(({}) BETWEEN TRUE AND TRUE) IN (units > 0, units > 9 OR TRUE)", test);
  }
  CHECK(db.rows(fmt::format("SELECT {} FROM sales", value)) == "3 | 1 | null | null | 2 | null");
  CHECK(db.rows(fmt::format("SELECT units FROM sales WHERE {}", test)) == "3 | 5 | 4");
}

TEST_CASE("IN takes a long list as one array") {
  std::vector arguments{columnOfKind(TypeKind::Bigint), textConstant("4")};
  for (int number = 6; number < 100'005; ++number) {
    arguments.push_back({Expr::literal(number), {TypeKind::Integer}});
  }
  const auto test = sql::callFunction("IN", std::move(arguments), {}).expr;
  CHECK(shapeOf(test) == "scalar_in_array(x, array_literal)");
  const auto table = tableOf("x:LONG", R"(["2024", 4], ["2024", 5], ["2024", 100004])");
  CHECK(bindExpr(test, table)->readAll().longs == Buffer<std::int64_t>{1, 0, 1});
}

}  // namespace
}  // namespace henge::test
