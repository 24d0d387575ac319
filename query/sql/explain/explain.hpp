// EXPLAIN PLAN FOR.
#pragma once

#include "query/sql/planner/planner.hpp"

namespace henge::sql {

/// What EXPLAIN says of a statement besides its plan.
struct StatementFacts {
  /// As JSON.
  std::string attributes = R"({"statementType":"SELECT"})";
  /// The datasource that it writes, or empty.
  std::string target{};
  bool readsExternal = false;
};

/// A query whose one row describes that one, in Druid's columns PLAN, RESOURCES and ATTRIBUTES.
PlannedQuery explained(const PlannedQuery& query, const StatementFacts& facts = {});

/// The tree of steps, as JSON. A step's fields are left out where they have their defaults.
std::string jsonOf(const Plan& plan);

/// Much as a native expression is written, with the conditions of filters as calls.
std::string textOf(const Expr& expr);

}  // namespace henge::sql
