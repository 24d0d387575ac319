// Plans each kind of query and source. They call each other, as the grammar nests them.
#pragma once

#include "query/sql/planner/binder.hpp"

namespace henge::sql::planner {

/// What a WITH has defined so far.
struct NamedQueries {
  struct Entry {
    std::string name;
    Relation relation;
    Planning::Size size;
  };

  const NamedQueries* outer = nullptr;
  std::vector<Entry> entries{};
};

/// Where a query stands.
struct Scope {
  Planning* planning;
  const NamedQueries* with;

  [[nodiscard]] Binder binder(std::string_view clause, const Attributes& attributes) const {
    return {planning, with, clause, &attributes};
  }
};

/// With `correlation`, its WHERE clause may read the row of the query around it.
Relation planQuery(const ast::Query& query, Scope scope, Correlation* correlation = nullptr);

/// With the query's ORDER BY, but not its limit.
Relation planSelect(const ast::Query& query, Scope scope, Correlation* correlation);
Relation planSetOperation(const ast::SetOperation& operation, Scope scope, ast::Position position);

Relation planSource(const ast::Source& source, Scope scope);
Relation planTable(const ast::Source& source, Scope scope);
Relation planAppend(const ast::Source& source, Scope scope);
Relation planExternal(const ast::Source& source, Scope scope);

/// Leaves one of each set of equal rows. Gives the plan's new step.
Aggregate& makeDistinct(Relation& relation, Planning& planning, std::string_view clause,
                        ast::Position position);

/// The value of an item of ORDER BY, where binder.aliases is the select list.
Typed bindOrderKey(const ast::OrderItem& item, const Binder& binder);

}  // namespace henge::sql::planner
