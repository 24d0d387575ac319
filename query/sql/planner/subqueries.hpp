// Subqueries in expressions, which become joins. One may read the outer row in its WHERE clause: those
// conditions move into the join, so that the subquery still runs once.
#pragma once

#include "query/sql/planner/binder.hpp"

namespace henge::sql::planner {

/// What ties a subquery's rows to the outer row.
struct Correlation {
  struct Equality {
    Typed inner;
    Expr outer;
  };

  /// The columns that stand for outer values while the subquery is planned.
  std::map<std::string, Expr> outerValues{};
  std::vector<Equality> equalities{};
  std::vector<Expr> otherConditions{};
  /// If the subquery gives a row even where no inner row matches, its first value then.
  std::optional<Expr> valueWithoutRows{};

  [[nodiscard]] bool exists() const { return !outerValues.empty(); }
};

Typed bindSubquery(const Binder& binder, const ast::Node& node);

/// Null unless an enclosing query has the name. Throws where it cannot be read from here.
std::optional<Typed> bindOuterName(const Binder& binder, const ast::Node& name);

/// Gives the parts of a subquery's WHERE that read only its own rows, and moves the others to
/// binder.correlation.
std::vector<Expr> bindCorrelatedCondition(const Binder& binder, const ast::Node& condition);

/// Lets the equalities through a grouping, as keys that `add` makes.
void groupByCorrelation(Correlation& correlation, const std::function<Typed(Typed)>& add,
                        ast::Position position);

}  // namespace henge::sql::planner
