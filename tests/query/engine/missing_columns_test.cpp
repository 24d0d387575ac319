#include "tests/query/engine/running.hpp"

namespace henge::test {
namespace {

/// Sorts by an expression of `late`, which the first of two tables lacks.
std::string sortedBy(std::string_view expression, std::string_view schema, std::string_view rows) {
  Plan plan{UnionAll{}, {{Values{Table{1}}}, {Values{tableOf(schema, rows)}}}};
  plan.then(Project{{"late"}});
  plan.then(Compute{{{"key", parseExpression(expression)}}});
  return textOfRows(run(then(plan, Sort{{{"key"}}}), {"key"}));
}

}  // namespace

TEST_CASE("a column that some rows lack does not make an expression of it text") {
  const auto ofNumber = [](std::string_view expression) {
    return sortedBy(expression, "late:LONG", R"(["2000", 9])");
  };
  CHECK(ofNumber("nvl(late, 10)") == "9 | 10");
  CHECK(ofNumber("nvl(if(late > 0, late, null), 21) / 2") == "4 | 10");
  CHECK(ofNumber("greatest(late, 10, 2)") == "10 | 10");
}

TEST_CASE("a column that some rows lack does not make an expression of it a number") {
  const auto ofText = [](std::string_view expression) {
    return sortedBy(expression, "late:STRING", R"(["2000", "a"])");
  };
  CHECK(ofText("if(late == 'a', late, null) + 'b'") == "null | ab");
  CHECK(ofText("least(late, late)") == "null | a");
  CHECK(ofText("late + late") == "null | aa");
}

TEST_CASE("rows cannot be ordered by what is a number in some and text in others") {
  const Plan plan{UnionAll{},
                  {{Values{tableOf("key:LONG", R"(["2000", null], ["2000", 1])")}},
                   {Values{tableOf("key:STRING", R"(["2000", "a"])")}}}};
  CHECK_FAILS(run(then(plan, Sort{{{"key"}}}), {"key"}), InvalidInput, "numbers in some segments");
}

}  // namespace henge::test
