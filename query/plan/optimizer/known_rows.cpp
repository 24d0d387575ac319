// A join whose right rows are in the plan becomes constants where it can, for the other rules to work with.
#include <cmath>

#include "query/expression/batch.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/conditions.hpp"
#include "query/plan/optimizer/expr_tools.hpp"
#include "query/plan/optimizer/rules.hpp"

namespace henge::optimizer {
namespace {

bool hasLiterals(const Column& column) {
  return !column.shape().multiValue && (isNumeric(column.type()) || column.type() == ValueType::String);
}

struct KeyTest {
  /// Whether the left key is among the right ones, leaving out null.
  Expr isAmong;
  bool hasNull = false;
};

std::optional<KeyTest> testOf(const JoinKey& key, const Table& right) {
  const auto column = bindExpr(Expr::column(key.right), right);
  if (key.matchesNull || !hasLiterals(*column)) {
    return std::nullopt;
  }
  const auto batch = expression::Batch::of(*column);
  std::set<Value> distinct;
  for (std::size_t row = 0; row < right.rows; ++row) {
    auto value = batch.valueAt(row);
    // NaN matches itself in a join, but not in a list.
    if (const auto* number = std::get_if<double>(&value); number != nullptr && std::isnan(*number)) {
      return std::nullopt;
    }
    distinct.insert(std::move(value));
  }
  const bool hasNull = distinct.erase(Value()) > 0;
  if (distinct.empty()) {
    return KeyTest{Expr::literal(std::int64_t{0}), hasNull};
  }
  const auto type = isFloating(column->type()) ? ValueType::Double : column->type();
  const std::vector values(distinct.begin(), distinct.end());
  return KeyTest{Expr::call("scalar_in_array", {key.left, Expr::array(values, type)}), hasNull};
}

std::optional<Compute> markAsTest(const HashJoin& join, const Table& right) {
  if (right.rows == 0 || (join.keys.empty() && !join.condition)) {
    return Compute{{{*join.mark, Expr::literal(std::int64_t{right.rows > 0})}}};
  }
  auto test = join.keys.size() == 1 && !join.condition ? testOf(join.keys[0], right) : std::nullopt;
  if (!test) {
    return std::nullopt;
  }
  auto& mark = test->isAmong;
  if (!join.marksUnknown) {
    mark = Expr::call("istrue", {std::move(mark)});
  } else if (test->hasNull) {
    mark = conditions::anyOf({std::move(mark), {}});
  }
  return Compute{{{*join.mark, std::move(mark)}}};
}

std::optional<Compute> rowAsConstants(const HashJoin& join, const Table& right) {
  if (!join.keys.empty() || join.condition || right.rows != 1) {
    return std::nullopt;
  }
  Compute constants;
  for (const auto& [name, column] : right.columns) {
    if (!hasLiterals(*column)) {
      return std::nullopt;
    }
    auto value = Expr::literal(expression::Batch::of(*column).valueAt(0));
    if (column->type() == ValueType::Float || (isNull(value.value) && isNumeric(column->type()))) {
      value = convertedTo(std::move(value), column->type());
    }
    constants.columns.push_back({join.rightPrefix + name, std::move(value)});
  }
  return constants;
}

/// Left rows that will find no match need not be read.
void filterByKeys(const HashJoin& join, const Table& right, Plan& left) {
  for (const auto& key : join.keys) {
    if (auto test = testOf(key, right); test && key.left.kind == Expr::Kind::Column) {
      left.then(Filter{std::move(test->isAmong)});
    }
  }
}

}  // namespace

void useKnownRows(Plan& plan) {
  std::ranges::for_each(plan.inputs, useKnownRows);
  const auto* join = plan.as<HashJoin>();
  const auto* right = join != nullptr && !join->keepsRight ? plan.inputs[1].as<Values>() : nullptr;
  if (right == nullptr) {
    return;
  }
  if (auto constants = join->mark ? markAsTest(*join, right->table) : rowAsConstants(*join, right->table)) {
    plan.step = std::move(*constants);
    plan.inputs.pop_back();
  } else if (!join->mark && !join->keepsLeft) {
    filterByKeys(*join, right->table, plan.inputs[0]);
  }
}

}  // namespace henge::optimizer
