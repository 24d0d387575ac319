#include "query/sql/planner/queries.hpp"

#include "base/text.hpp"
#include "query/sql/planner/subqueries.hpp"

namespace henge::sql::planner {
namespace {

/// A larger expression is computed once, rather than written out wherever its column is named.
constexpr std::size_t kMaxInlinedTerms = 64;

void defineNamedQuery(const ast::NamedQuery& named, NamedQueries& with, Planning& planning) {
  if (std::ranges::find(with.entries, named.alias.name, &NamedQueries::Entry::name) != with.entries.end()) {
    failAt(named.position, "WITH defines '{}' twice", excerpt(named.alias.name));
  }
  const auto before = planning.size();
  auto relation = planQuery(*named.query, {&planning, &with});
  applyAlias(relation.attributes, named.alias, named.position);
  const auto after = planning.size();
  with.entries.push_back(
      {named.alias.name, std::move(relation), {after.parts - before.parts, after.terms - before.terms}});
}

NamedColumn planValuesColumn(const ast::Rows& values, std::size_t place, Type& type, Scope scope) {
  const Attributes none;
  std::vector<Typed> cells;
  std::vector<Type> types;
  types.reserve(values.rows.size());
  for (const auto& row : values.rows) {
    types.push_back(cells.emplace_back(scope.binder("VALUES", none).bind(row[place])).type);
  }
  type = blaming(values.rows[0][place].position, [&] { return commonTypeOf(types); });
  std::vector<Value> constants;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto position = values.rows[row][place].position;
    auto constant = blaming(position, [&] {
      return constantOf(castTo(std::move(cells[row]), type, scope.planning->settings()).expr);
    });
    if (!constant) {
      failAt(position, "VALUES takes only constants");
    }
    constants.push_back(isNumeric(valueTypeOf(type)) ? convert(*constant, valueTypeOf(type)) : *constant);
  }
  return {scope.planning->freshName(), columnOfValues(constants, valueTypeOf(type))};
}

Relation planValues(const ast::Rows& values, Scope scope) {
  const auto width = values.rows.at(0).size();
  checkListLength(width, "A row of VALUES", values.rows[0].at(0).position);
  for (const auto& row : values.rows) {
    if (row.size() != width) {
      failAt(row.at(0).position, "This row of VALUES has {}, but the first has {}",
             counted(row.size(), "value"), width);
    }
  }
  Table table{values.rows.size()};
  Attributes attributes;
  for (std::size_t place = 0; place < width; ++place) {
    Type type;
    const auto& column = table.columns.emplace_back(planValuesColumn(values, place, type, scope));
    attributes.push_back({fmt::format("EXPR${}", place), {Expr::column(column.name), type}});
  }
  return {{Values{std::move(table)}}, std::move(attributes)};
}

/// Of anything but a SELECT, whose ORDER BY can also read what is not in its result.
Relation planOrderedResult(const ast::Query& query, Scope scope, Correlation* correlation) {
  auto relation = std::visit(
      Overloaded{[&](const ast::Select&) { return Relation(); },
                 [&](const ast::Rows& values) { return planValues(values, scope); },
                 [&](const ast::SetOperation& operation) {
                   return planSetOperation(operation, scope, query.position);
                 },
                 [&](const ast::QueryPtr& inner) { return planQuery(*inner, scope, correlation); }},
      query.body);
  auto binder = scope.binder("the ORDER BY of anything but a SELECT", relation.attributes);
  binder.aliases = &relation.attributes;
  std::vector<SortKey> keys;
  keys.reserve(query.orderBy.size());
  for (const auto& item : query.orderBy) {
    keys.push_back(sortKeyOf(item, bindOrderKey(item, binder), relation.plan, *scope.planning));
  }
  orderBy(relation, std::move(keys));
  return relation;
}

void applyLimit(Relation& relation, const ast::Query& query, Scope scope) {
  const Attributes none;
  const auto binder = scope.binder("LIMIT or OFFSET", none);
  settleOrder(relation);
  relation.plan.then(Limit{query.offset ? binder.bindCount(*query.offset, "OFFSET").value_or(0) : 0,
                           query.limit ? binder.bindCount(*query.limit, "LIMIT") : std::nullopt});
}

}  // namespace

Relation planQuery(const ast::Query& query, Scope scope, Correlation* correlation) {
  auto& planning = *scope.planning;
  planning.grow({.parts = 1}, query.position);
  checkListLength(query.orderBy.size(), "ORDER BY", query.position);
  NamedQueries with{scope.with};
  for (const auto& named : query.with) {
    defineNamedQuery(named, with, planning);
  }
  scope.with = &with;
  auto relation = std::holds_alternative<ast::Select>(query.body)
                      ? planSelect(query, scope, correlation)
                      : planOrderedResult(query, scope, correlation);
  if (query.limit || query.offset) {
    if (correlation != nullptr && correlation->exists()) {
      failAt(query.position, "LIMIT and OFFSET are not supported in a subquery that reads the outer row");
    }
    applyLimit(relation, query, scope);
  }
  for (auto& attribute : relation.attributes) {
    if (termsOf(attribute.value.expr) > kMaxInlinedTerms) {
      materialize(relation.plan, attribute.value.expr, planning);
    }
  }
  return relation;
}

Aggregate& makeDistinct(Relation& relation, Planning& planning, std::string_view clause,
                        ast::Position position) {
  Aggregate distinct;
  relation.order.clear();
  for (auto& attribute : relation.attributes) {
    checkComparable(attribute.value.type, clause, position);
    attribute.value = addKey(distinct, std::move(attribute.value), planning);
    relation.order.push_back({attribute.value.expr.name});
  }
  relation.plan.then(std::move(distinct));
  return *relation.plan.as<Aggregate>();
}

Typed bindOrderKey(const ast::OrderItem& item, const Binder& binder) {
  const auto place = ordinalOf(item.key, binder.aliases->size());
  return binder.bindRoot(place ? nameFor(*binder.aliases, *place, item.key.position) : item.key);
}

}  // namespace henge::sql::planner
