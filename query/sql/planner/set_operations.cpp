// UNION ALL, and UNION, INTERSECT and EXCEPT, which also remove duplicates.
#include "base/text.hpp"
#include "query/filter/conditions.hpp"
#include "query/sql/planner/queries.hpp"

namespace henge::sql::planner {
namespace {

void convertToCommonTypes(std::vector<Relation>& parts, const Settings& settings) {
  for (std::size_t place = 0; place < parts[0].attributes.size(); ++place) {
    std::vector<Type> types;
    std::ranges::transform(parts, std::back_inserter(types),
                           [&](const Relation& part) { return part.attributes[place].value.type; });
    const auto type = commonTypeOf(types);
    for (auto& part : parts) {
      auto& value = part.attributes[place].value;
      value = castTo(std::move(value), type, settings);
    }
  }
}

/// Whether one scan of all their datasources gives the same, which lets the data nodes aggregate it.
bool areAlikeScans(const std::vector<Relation>& parts) {
  return std::ranges::all_of(parts, [&](const Relation& part) {
    return part.plan.is<Scan>() && part.order.empty() &&
           std::ranges::equal(part.attributes, parts[0].attributes, [](const auto& one, const auto& other) {
             return isSameExpr(one.value.expr, other.value.expr);
           });
  });
}

Relation unionAllOf(std::vector<Relation> parts, Planning& planning) {
  if (areAlikeScans(parts)) {
    for (const auto& part : std::span(parts).subspan(1)) {
      std::ranges::copy(part.plan.as<Scan>()->datasources,
                        std::back_inserter(parts[0].plan.as<Scan>()->datasources));
    }
    return std::move(parts[0]);
  }
  Relation all{{UnionAll{}}};
  Project shared;
  for (const auto& [name, value, qualifier, needsQualifier] : parts[0].attributes) {
    all.attributes.push_back(
        {name, {Expr::column(shared.columns.emplace_back(planning.freshName())), value.type}});
  }
  for (auto& part : parts) {
    settleOrder(part);
    Compute renamed;
    for (std::size_t place = 0; place < shared.columns.size(); ++place) {
      renamed.columns.push_back({shared.columns[place], std::move(part.attributes[place].value.expr)});
    }
    part.plan.then(std::move(renamed));
    part.plan.then(shared);
    all.plan.inputs.push_back(std::move(part.plan));
  }
  return all;
}

}  // namespace

Relation planSetOperation(const ast::SetOperation& operation, Scope scope, ast::Position position) {
  using enum ast::SetOperation::Kind;
  auto& planning = *scope.planning;
  std::vector<Relation> parts;
  for (const auto& query : operation.parts) {
    const auto width = parts.emplace_back(planQuery(*query, scope)).attributes.size();
    if (width != parts[0].attributes.size()) {
      failAt(query->position, "This query has {}, but the one that it is combined with has {}",
             counted(width, "column"), parts[0].attributes.size());
    }
  }
  blaming(position, [&] { convertToCommonTypes(parts, planning.settings()); });
  if (operation.kind == UnionAll || operation.kind == Union) {
    auto all = unionAllOf(std::move(parts), planning);
    if (operation.kind == Union) {
      makeDistinct(all, planning, "UNION", position);
    }
    return all;
  }
  for (auto& part : parts) {
    makeDistinct(part, planning, operation.kind == Except ? "EXCEPT" : "INTERSECT", position);
  }
  auto& left = parts[0];
  auto right = asRightSide(std::move(parts.at(1)), planning);
  for (std::size_t place = 0; place < left.attributes.size(); ++place) {
    right.join.keys.push_back({left.attributes[place].value.expr, right.ownNameOf(place), true});
  }
  const auto isInRight = Expr::column(right.join.mark.emplace(planning.freshName()));
  join(left.plan, std::move(right));
  left.plan.then(Filter{operation.kind == Except ? conditions::negate(isInRight) : isInRight});
  return std::move(left);
}

}  // namespace henge::sql::planner
