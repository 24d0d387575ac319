#include "query/sql/planner/subqueries.hpp"

#include "base/text.hpp"
#include "query/filter/conditions.hpp"
#include "query/sql/planner/queries.hpp"
#include "query/sql/planner/windows.hpp"

namespace henge::sql::planner {
namespace {

struct SidesRead {
  bool inner = false;
  bool outer = false;
};

SidesRead sidesReadBy(const Expr& expr, const Correlation& correlation) {
  SidesRead sides;
  for (const auto& name : columnsOf(expr)) {
    (correlation.outerValues.contains(name) ? sides.outer : sides.inner) = true;
  }
  return sides;
}

/// Null if it has become an equality of the correlation.
std::optional<Expr> bindConjunct(const Binder& binder, const ast::Node& conjunct) {
  auto& correlation = *binder.correlation;
  if (conjunct.kind != NodeKind::Call || conjunct.name != "=" ||
      membersOf(conjunct.arguments[0]).size() > 1 ||
      std::ranges::count(conjunct.arguments, NodeKind::Parameter, &ast::Node::kind) > 0) {
    return binder.bindCondition(conjunct);
  }
  std::vector sides{binder.bindRoot(conjunct.arguments[0]), binder.bindRoot(conjunct.arguments[1])};
  for (const std::size_t outer : {0, 1}) {
    const auto read = sidesReadBy(sides[outer].expr, correlation);
    if (read.outer && !read.inner && !sidesReadBy(sides[1 - outer].expr, correlation).outer) {
      blaming(conjunct.position, [&] { makeComparable(sides[0], sides[1], binder.planning->settings()); });
      correlation.equalities.push_back({std::move(sides[1 - outer]), std::move(sides[outer].expr)});
      return std::nullopt;
    }
  }
  return binder.call("=", std::move(sides), conjunct.position).expr;
}

/// The subquery as a join that pairs each outer row with its own inner rows. Its first attributes are the
/// subquery's.
RightSide correlatedJoin(Relation inner, const Correlation& correlation, Planning& planning) {
  const auto firstKey = inner.attributes.size();
  for (const auto& equality : correlation.equalities) {
    inner.attributes.push_back({"", equality.inner});
  }
  ColumnNames read;
  for (const auto& condition : correlation.otherConditions) {
    addColumnsOf(condition, read);
  }
  for (const auto& name : read) {
    if (!correlation.outerValues.contains(name)) {
      inner.attributes.push_back({"", {Expr::column(name)}});
    }
  }
  inner.order.clear();
  auto right = asRightSide(std::move(inner), planning);

  const auto asJoined = [&](Expr expr) {
    forEachNode(expr, [&](Expr& node) {
      if (node.kind == Expr::Kind::Column) {
        const auto outer = correlation.outerValues.find(node.name);
        node = outer != correlation.outerValues.end() ? outer->second
                                                      : Expr::column(right.join.rightPrefix + node.name);
      }
    });
    return expr;
  };
  for (std::size_t at = 0; at < correlation.equalities.size(); ++at) {
    right.join.keys.push_back({asJoined(correlation.equalities[at].outer), right.ownNameOf(firstKey + at)});
  }
  if (!correlation.otherConditions.empty()) {
    right.join.condition = asJoined(conditions::allOf(correlation.otherConditions));
  }
  return right;
}

void addJoin(const Binder& binder, RightSide right, ast::Position position) {
  bool readsWindow = false;
  Plan::Step step = right.join;
  forEachExpr(step, [&](const Expr& expr) {
    readsWindow = readsWindow || (binder.windows != nullptr && binder.windows->isReadBy(expr));
    if (binder.correlation != nullptr && sidesReadBy(expr, *binder.correlation).outer) {
      failAt(position,
             "Within a subquery, a column of the outer query cannot be compared with another subquery");
    }
  });
  (readsWindow ? binder.windows->laterSubqueries() : *binder.subqueries).push_back(std::move(right));
}

Typed addMarkJoin(const Binder& binder, RightSide right, ast::Position position) {
  const auto mark = binder.planning->freshName();
  right.join.mark = mark;
  addJoin(binder, std::move(right), position);
  return {Expr::column(mark), {TypeKind::Boolean}};
}

Typed bindScalarSubquery(const Binder& binder, Relation inner, const Correlation& correlation,
                         ast::Position position) {
  if (inner.attributes.size() != 1) {
    failAt(position, "A subquery that stands for a value must have one column, not {}",
           inner.attributes.size());
  }
  inner.attributes.push_back({"", {Expr::literal(std::int64_t{1}), {TypeKind::Bigint}}});
  auto right = correlatedJoin(std::move(inner), correlation, *binder.planning);
  right.join.keepsLeft = true;
  right.join.matchesOnce = true;
  auto value = right.attributes[0].value;
  if (correlation.valueWithoutRows) {
    value.expr = Expr::call("if", {Expr::call("isnull", {right.attributes[1].value.expr}),
                                   *correlation.valueWithoutRows, std::move(value.expr)});
  }
  addJoin(binder, std::move(right), position);
  return value;
}

Typed bindInSubquery(const Binder& binder, Relation inner, const Correlation& correlation,
                     const ast::Node& node) {
  std::vector<Typed> sought;
  for (const auto& argument : node.arguments) {
    std::ranges::move(binder.bindAll(membersOf(argument)), std::back_inserter(sought));
  }
  if (sought.size() != inner.attributes.size()) {
    failAt(node.position, "IN compares {} with a subquery of {}", counted(sought.size(), "value"),
           counted(inner.attributes.size(), "column"));
  }
  for (std::size_t at = 0; at < sought.size(); ++at) {
    blaming(node.position,
            [&] { makeComparable(sought[at], inner.attributes[at].value, binder.planning->settings()); });
  }
  // A null in the correlation is no match, rather than an unknown one. Keys that match null are never
  // unknown.
  for (const auto& equality : correlation.equalities) {
    inner.plan.then(Filter{Expr::call("notnull", {equality.inner.expr})});
  }
  auto right = correlatedJoin(std::move(inner), correlation, *binder.planning);
  for (auto& key : right.join.keys) {
    key.matchesNull = true;
  }
  for (std::size_t at = 0; at < sought.size(); ++at) {
    right.join.keys.push_back({std::move(sought[at].expr), right.ownNameOf(at)});
  }
  right.join.marksUnknown = true;
  return addMarkJoin(binder, std::move(right), node.position);
}

}  // namespace

Typed bindSubquery(const Binder& binder, const ast::Node& node) {
  if (binder.subqueries == nullptr) {
    failAt(node.position, "A subquery is not supported in {}", binder.clause);
  }
  auto& planning = *binder.planning;
  Correlation correlation;
  auto query = *node.query;
  // Any limit but zero leaves EXISTS as it is.
  if (node.kind == NodeKind::Exists && query.limit && !query.offset &&
      binder.bindCount(*query.limit, "LIMIT") != 0U) {
    query.limit.reset();
  }
  planning.enclosing().push_back(&binder);
  auto inner = planQuery(query, {&planning, binder.with}, &correlation);
  planning.enclosing().pop_back();

  if (node.kind == NodeKind::Scalar) {
    return bindScalarSubquery(binder, std::move(inner), correlation, node.position);
  }
  if (correlation.valueWithoutRows) {
    failAt(node.position,
           "A correlated subquery that aggregates without GROUP BY can stand for a value, but not in IN or "
           "EXISTS");
  }
  if (node.kind == NodeKind::InQuery) {
    return bindInSubquery(binder, std::move(inner), correlation, node);
  }
  inner.attributes.clear();
  if (!correlation.exists()) {
    inner.plan.then(Limit{.count = 1});
  }
  return addMarkJoin(binder, correlatedJoin(std::move(inner), correlation, planning), node.position);
}

std::optional<Typed> bindOuterName(const Binder& binder, const ast::Node& name) {
  const auto& enclosing = binder.planning->enclosing();
  const auto hasName = [&](const Binder* outer) {
    return findAttribute(name, *outer->attributes) != nullptr;
  };
  if (std::ranges::none_of(enclosing, hasName)) {
    return std::nullopt;
  }
  if (binder.correlation == nullptr || !hasName(enclosing.back())) {
    failAt(name.position,
           "Column '{}' is of an outer query. A subquery can read that only in its own WHERE clause, and "
           "only from the query right around it",
           dotted(name.path));
  }
  auto outer = *enclosing.back();
  outer.aliases = nullptr;
  auto value = outer.bind(name);
  const auto column = binder.planning->freshName();
  binder.correlation->outerValues[column] = std::exchange(value.expr, Expr::column(column));
  return value;
}

std::vector<Expr> bindCorrelatedCondition(const Binder& binder, const ast::Node& condition) {
  std::vector<Expr> own;
  if (condition.kind == NodeKind::Call && condition.name == "AND") {
    for (const auto& conjunct : condition.arguments) {
      std::ranges::move(bindCorrelatedCondition(binder, conjunct), std::back_inserter(own));
    }
  } else if (auto bound = bindConjunct(binder, condition)) {
    auto& correlation = *binder.correlation;
    (sidesReadBy(*bound, correlation).outer ? correlation.otherConditions : own).push_back(std::move(*bound));
  }
  return own;
}

void groupByCorrelation(Correlation& correlation, const std::function<Typed(Typed)>& add,
                        ast::Position position) {
  if (!correlation.otherConditions.empty()) {
    failAt(position,
           "A subquery that aggregates or has DISTINCT can be tied to the outer row only by equalities "
           "joined with AND");
  }
  for (auto& equality : correlation.equalities) {
    equality.inner = add(std::move(equality.inner));
  }
}

}  // namespace henge::sql::planner
