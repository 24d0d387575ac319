#include "query/sql/planner/row_conditions.hpp"

#include "query/filter/conditions.hpp"
#include "segment/table.hpp"

namespace henge::sql::planner {
namespace {

/// One value must lie within both ends of a BETWEEN.
bool isBetween(const Expr& condition) {
  const auto& ends = condition.arguments;
  return condition.isCallOf("and") && ends.size() == 2 && ends[0].isCallOf("ge") && ends[1].isCallOf("le") &&
         isSameExpr(ends[0].arguments[0], ends[1].arguments[0]);
}

void testWholeRows(Expr& condition) {
  static const std::set<std::string_view> kLogic{"and",     "or",      "not",     "istrue",
                                                 "isfalse", "nottrue", "notfalse"};
  static const std::map<std::string_view, std::string_view> kOpposites{
      {"ne", "eq"}, {"notnull", "isnull"}, {"isdistinctfrom", "notdistinctfrom"}};
  if (condition.kind != Expr::Kind::Call || condition.name == "any_holds") {
    return;
  }
  if (kLogic.contains(condition.name) && !isBetween(condition)) {
    std::ranges::for_each(condition.arguments, testWholeRows);
    return;
  }
  auto read = columnsOf(condition);
  read.erase(std::string(kTimeColumn));
  if (read.empty()) {
    return;
  }
  const auto opposite = kOpposites.find(condition.name);
  if (opposite != kOpposites.end()) {
    condition.name = opposite->second;
  }
  auto any = Expr::call("any_holds", {});
  any.arguments.push_back(std::move(condition));
  condition = opposite != kOpposites.end() ? conditions::negate(std::move(any)) : std::move(any);
}

}  // namespace

Typed testingWholeRows(Typed value) {
  if (value.type.kind == TypeKind::Boolean) {
    testWholeRows(value.expr);
  }
  return value;
}

}  // namespace henge::sql::planner
