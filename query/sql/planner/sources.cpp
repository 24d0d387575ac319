// What stands after FROM: joins and UNNEST, over tables and subqueries.
#include "base/text.hpp"
#include "query/filter/conditions.hpp"
#include "query/sql/planner/queries.hpp"

namespace henge::sql::planner {
namespace {

void unnest(Relation& relation, const ast::Source& source, Scope scope) {
  scope.planning->grow({.parts = 1}, source.position);
  std::vector<RightSide> subqueries;
  auto binder = scope.binder("UNNEST", relation.attributes);
  binder.subqueries = &subqueries;
  auto [expr, type] = binder.bindRoot(source.expression.value());
  if (type.kind != TypeKind::Array && type.kind != TypeKind::Varchar && type.kind != TypeKind::Null) {
    failAt(source.expression->position, "UNNEST takes an array or a multi-value string, not {}",
           nameOf(type));
  }
  // As in Druid, a row without values then gives a null rather than nothing. No arrays are built, either.
  if (expr.isCallOf("mv_to_array") && expr.arguments[0].kind == Expr::Kind::Column) {
    expr = Expr(std::move(expr.arguments[0]));
  }
  const auto column = scope.planning->freshName();
  addSubqueries(relation.plan, subqueries);
  relation.plan.then(Unnest{{column, std::move(expr)}});

  Attributes element{
      {source.alias.name.empty() ? "EXPR$0" : source.alias.name,
       {Expr::column(column), {type.kind == TypeKind::Array ? type.element : TypeKind::Varchar}}}};
  applyAlias(element, source.alias, source.position);
  relation.attributes.push_back(std::move(element[0]));
}

/// For an inner join, whose ON is the same as a WHERE.
void filterJoined(Relation& joined, const ast::Node& condition, Scope scope) {
  std::vector<RightSide> subqueries;
  auto binder = scope.binder("ON", joined.attributes);
  binder.subqueries = &subqueries;
  auto bound = binder.bindCondition(condition);
  addSubqueries(joined.plan, subqueries);
  joined.plan.then(Filter{std::move(bound)});
}

std::vector<std::string> sharedNames(const ast::Source& source, const Attributes& left,
                                     const Attributes& right) {
  if (!source.isNatural) {
    return source.usingColumns;
  }
  std::vector<std::string> names;
  for (const auto& attribute : left) {
    if (!attribute.needsQualifier &&
        std::ranges::find(right, attribute.name, &Attribute::name) != right.end()) {
      names.push_back(attribute.name);
    }
  }
  return names;
}

Typed takeSharedColumn(Attributes& attributes, const std::string& name, ast::Position position) {
  const ast::Node node{.kind = NodeKind::Name, .position = position, .path = {name}};
  const auto* found = findAttribute(node, attributes);
  if (found == nullptr) {
    failAt(position, "Column '{}' of USING must be on both sides of the join", excerpt(name));
  }
  attributes[found - attributes.data()].needsQualifier = true;
  return found->value;
}

/// Gives the join the condition of USING or NATURAL. Its columns come first, and once.
void joinByNames(const ast::Source& source, Attributes& left, RightSide& right, Scope scope) {
  const auto binder = scope.binder("USING", left);
  Attributes shared;
  std::vector<Expr> equalities;
  for (const auto& name : sharedNames(source, left, right.attributes)) {
    const std::vector sides{takeSharedColumn(left, name, source.position),
                            takeSharedColumn(right.attributes, name, source.position)};
    equalities.push_back(binder.call("=", sides, source.position).expr);
    shared.push_back({name, source.keepsLeft && source.keepsRight
                                ? binder.call("COALESCE", sides, source.position)
                                : sides[source.keepsRight ? 1 : 0]});
  }
  if (!equalities.empty()) {
    right.join.condition = conditions::allOf(std::move(equalities));
  }
  left.insert(left.begin(), shared.begin(), shared.end());
}

bool hasSubquery(const ast::Node& node) {
  return node.query || std::ranges::any_of(node.arguments, hasSubquery);
}

Relation planJoin(const ast::Source& source, Scope scope) {
  auto joined = planSource(source.sides.at(0), scope);
  const bool isOuter = source.keepsLeft || source.keepsRight;
  if (source.sides.at(1).kind == ast::Source::Kind::Unnest) {
    if (isOuter || source.isNatural || !source.usingColumns.empty()) {
      failAt(source.position, "UNNEST can be joined only with a comma, CROSS JOIN or INNER JOIN ... ON");
    }
    unnest(joined, source.sides[1], scope);
    if (source.expression) {
      filterJoined(joined, *source.expression, scope);
    }
    return joined;
  }
  settleOrder(joined);
  if (source.keepsRight) {
    materialize(joined, *scope.planning);
  }
  auto right = asRightSide(planSource(source.sides[1], scope), *scope.planning);
  right.join.keepsLeft = source.keepsLeft;
  right.join.keepsRight = source.keepsRight;
  joinByNames(source, joined.attributes, right, scope);
  std::ranges::move(right.attributes, std::back_inserter(joined.attributes));

  const bool filtersAfter = source.expression && !isOuter && hasSubquery(*source.expression);
  if (source.expression && !filtersAfter) {
    right.join.condition = scope.binder(isOuter ? "the ON of an outer join" : "ON", joined.attributes)
                               .bindCondition(*source.expression);
  }
  join(joined.plan, std::move(right));
  if (filtersAfter) {
    filterJoined(joined, *source.expression, scope);
  }
  return joined;
}

}  // namespace

Relation planSource(const ast::Source& source, Scope scope) {
  auto relation = oneRow();
  switch (source.kind) {
    case ast::Source::Kind::Unnest:
      unnest(relation, source, scope);
      return relation;
    case ast::Source::Kind::Table:
      relation = planTable(source, scope);
      break;
    case ast::Source::Kind::Query:
      relation = planQuery(*source.query, scope);
      break;
    case ast::Source::Kind::Append:
      relation = planAppend(source, scope);
      break;
    case ast::Source::Kind::External:
      relation = planExternal(source, scope);
      break;
    case ast::Source::Kind::Join:
      relation = planJoin(source, scope);
      break;
  }
  applyAlias(relation.attributes, source.alias, source.position);
  return relation;
}

}  // namespace henge::sql::planner
