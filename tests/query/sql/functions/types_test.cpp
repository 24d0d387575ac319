#include "query/expression/functions.hpp"
#include "query/sql/functions/functions.hpp"
#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

using Arguments = std::vector<sql::Typed>;

/// Every list of up to three of them.
std::vector<Arguments> listsOf(const Arguments& values) {
  std::vector<Arguments> lists(1);
  for (std::size_t at = 0; lists[at].size() < 3; ++at) {
    for (const auto& value : values) {
      lists.push_back(lists[at]);
      lists.back().push_back(value);
    }
  }
  return lists;
}

TEST_CASE("Each scalar function of SQL gives the type that it says, or refuses its arguments") {
  using enum sql::TypeKind;
  auto table =
      tableOf("whole:LONG small:FLOAT text:STRING", R"(["2024", 2, 1.5, "3"], ["2025", null, null, null])");
  table.set("list", bindExpr(Expr::call("array", {Expr::column("whole")}), table));
  const auto lists = listsOf({{Expr::column("whole"), {Bigint}},
                              {Expr::column("small"), {Float}},
                              {Expr::column("text"), {Varchar}},
                              {Expr::column("whole"), {Timestamp}},
                              {Expr::column("list"), {Array, Bigint}},
                              {Expr::literal("day"), {Varchar}},
                              {}});
  auto names = sql::functionNames();
  std::erase_if(names, sql::isAggregateFunction);
  std::erase(names, "LOOKUP");
  names.insert(names.end(), {"+", "-", "*", "/", "%", "||", "=", "<", "IS DISTINCT FROM", "IN", "BETWEEN",
                             "LIKE", "AND", "CASE", "ARRAY", "ITEM"});
  for (const auto name : names) {
    std::string faults;
    for (const auto& arguments : lists) {
      auto outcome = attempt([&] {
        const auto result = sql::callFunction(name, arguments, {});
        const auto column = bindExpr(result.expr, table);
        const auto values = column->readAll();
        return column->type() == valueTypeOf(result.type) || (values.isNullAt(0) && values.isNullAt(1));
      });
      if (outcome.ok() ? !outcome.value() : outcome.error().kind() != ErrorKind::InvalidInput) {
        for (const auto& argument : arguments) {
          faults += nameOf(argument.type) + " ";
        }
        faults += "| ";
      }
    }
    CAPTURE(name, faults);
    CHECK(faults.empty());
  }
}

}  // namespace
}  // namespace henge::test
