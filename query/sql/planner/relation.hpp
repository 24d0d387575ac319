// A plan, with the names and types under which SQL sees its rows.
#pragma once

#include "query/sql/planner/planning.hpp"

namespace henge::sql::planner {

/// A column as SQL sees it. Its value is computed only where it is used, so that filters and aggregations of
/// a subquery's columns still read stored ones.
struct Attribute {
  std::string name;
  Typed value;
  /// The table or alias.
  std::string qualifier{};
  /// USING has put another in its place.
  bool needsQualifier = false;
};

using Attributes = std::vector<Attribute>;

struct Relation {
  Plan plan;
  Attributes attributes{};
  /// The order that the rows are meant to have. Put off, so that several orders take one sort.
  std::vector<SortKey> order{};
};

/// Without columns.
Relation oneRow();

/// Makes `expr` a column of the plan, unless it is one, and gives its name.
std::string materialize(Plan& plan, Expr& expr, Planning& planning);
void materialize(Relation& relation, Planning& planning);

/// The order so far breaks its ties.
void orderBy(Relation& relation, std::vector<SortKey> keys);
/// Adds the sort that was put off.
void settleOrder(Relation& relation);

/// What ORDER BY makes of an item with that value.
SortKey sortKeyOf(const ast::OrderItem& item, Typed value, Plan& plan, Planning& planning);
void checkComparable(const Type& type, std::string_view clause, ast::Position position);

/// A key of `aggregate`, as its rows have it.
Typed addKey(Aggregate& aggregate, Typed key, Planning& planning);

/// A join, and the plan of its right side.
struct RightSide {
  HashJoin join;
  Plan plan;
  /// As the joined rows have them.
  Attributes attributes{};

  /// The column that the right side has for an attribute.
  [[nodiscard]] std::string ownNameOf(std::size_t attribute) const {
    return attributes.at(attribute).value.expr.name.substr(join.rightPrefix.size());
  }
};

/// For a cross join, which the caller narrows.
RightSide asRightSide(Relation relation, Planning& planning);
void join(Plan& left, RightSide right);

}  // namespace henge::sql::planner
