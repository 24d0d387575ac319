#include "query/expression/work_scope.hpp"

#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

TEST_CASE("Within a scope, an expression is charged for its tables and can be stopped") {
  MemoryBudget memory(kMiB);
  InlineExecutor executor;
  const SystemClock clock;
  std::stop_source cancel;
  const WorkContext context{memory, executor, clock, SteadyTime::max(), cancel.get_token()};
  const auto bind = [](std::string_view source) {
    return bindExpr(parseExpression(source), expressionSample());
  };
  {
    const expression::WorkScope scope(context);
    auto column = bind("repeat(s, 10000)");
    CHECK(memory.usedBytes() >= 60'000);
    column.reset();
    CHECK(memory.usedBytes() == 0);
    CHECK_FAILS(bind("repeat(s, 500000)"), ResourceLimit, "An expression");

    column = bind("strlen(concat(s, n))");
    cancel.request_stop();
    CHECK_FAILS(column->readAll(), Cancelled, "cancelled");
    CHECK_FAILS(bind("upper(s)"), Cancelled, "cancelled");
  }
  CHECK(bind("repeat(s, 500000)")->type() == ValueType::String);
}

}  // namespace
}  // namespace henge::test
