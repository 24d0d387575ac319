#include "query/sql/planner/relation.hpp"

namespace henge::sql::planner {
namespace {

bool isInStoredOrder(const Plan& plan) {
  return plan.is<Filter, Compute>() ? isInStoredOrder(plan.inputs[0]) : plan.is<Scan>();
}

}  // namespace

Relation oneRow() {
  return {{Values{Table{1}}}};
}

std::string materialize(Plan& plan, Expr& expr, Planning& planning) {
  if (expr.kind == Expr::Kind::Column) {
    return expr.name;
  }
  if (!plan.is<Compute>()) {
    plan.then(Compute{});
  }
  auto name = planning.freshName();
  plan.as<Compute>()->columns.push_back({name, std::exchange(expr, Expr::column(name))});
  return name;
}

void materialize(Relation& relation, Planning& planning) {
  for (auto& attribute : relation.attributes) {
    materialize(relation.plan, attribute.value.expr, planning);
  }
}

void orderBy(Relation& relation, std::vector<SortKey> keys) {
  // Servers sort their own rows, so without this, ties would depend on who holds which segment.
  if (relation.order.empty() && !keys.empty() && isInStoredOrder(relation.plan)) {
    relation.order.push_back({std::string(kTimeColumn)});
  }
  std::ranges::move(relation.order, std::back_inserter(keys));
  ColumnNames seen;
  std::erase_if(keys, [&](const SortKey& key) { return !seen.insert(key.column).second; });
  relation.order = std::move(keys);
}

void settleOrder(Relation& relation) {
  if (!relation.order.empty()) {
    relation.plan.then(Sort{std::exchange(relation.order, {})});
  }
}

SortKey sortKeyOf(const ast::OrderItem& item, Typed value, Plan& plan, Planning& planning) {
  checkComparable(value.type, "ORDER BY", item.key.position);
  SortOrder order{.descending = item.descending};
  if (item.nullsFirst && *item.nullsFirst == item.descending) {
    order.nulls = *item.nullsFirst ? NullPlace::First : NullPlace::Last;
  }
  return {materialize(plan, value.expr, planning), order};
}

void checkComparable(const Type& type, std::string_view clause, ast::Position position) {
  if (type.kind == TypeKind::Complex) {
    failAt(position, "{} cannot compare values of type {}; use an estimate or another function of them",
           clause, nameOf(type));
  }
}

Typed addKey(Aggregate& aggregate, Typed key, Planning& planning) {
  aggregate.keys.push_back({planning.freshName(), std::move(key.expr), valueTypeOf(key.type),
                            !planning.settings().groupsMultiValues});
  return {Expr::column(aggregate.keys.back().name), std::move(key.type)};
}

RightSide asRightSide(Relation relation, Planning& planning) {
  settleOrder(relation);
  // An expression such as COALESCE(x, 0) must be null, not computed, in a row without a match.
  materialize(relation, planning);
  const auto prefix = planning.freshName() + '.';
  ColumnNames columns;
  for (auto& attribute : relation.attributes) {
    columns.insert(attribute.value.expr.name);
    attribute.value.expr.name.insert(0, prefix);
  }
  relation.plan.then(Project{{columns.begin(), columns.end()}});
  return {{.rightPrefix = prefix}, std::move(relation.plan), std::move(relation.attributes)};
}

void join(Plan& left, RightSide right) {
  left.then(std::move(right.join));
  left.inputs.push_back(std::move(right.plan));
}

}  // namespace henge::sql::planner
