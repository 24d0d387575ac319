// Turns the expressions of one clause into typed ones.
#pragma once

#include "query/sql/planner/names.hpp"

namespace henge::sql::planner {

class Grouping;
class Windows;
struct Correlation;
struct NamedQueries;

/// What a clause may use, where that is not null. A nested clause starts from a copy.
struct Binder {
  Planning* planning;
  const NamedQueries* with;
  /// For errors.
  std::string_view clause;
  /// Of FROM.
  const Attributes* attributes;
  /// Takes the joins that stand for subqueries, for the caller to add before the expression is used.
  std::vector<RightSide>* subqueries = nullptr;
  /// If set, the expression is of its groups.
  Grouping* grouping = nullptr;
  Windows* windows = nullptr;
  /// The select list, whose names hide those of FROM.
  const Attributes* aliases = nullptr;
  Correlation* correlation = nullptr;
  bool isInAggregate = false;

  [[nodiscard]] Binder in(std::string_view name) const;

  /// A whole expression, which is checked for what would fail whatever the rows.
  [[nodiscard]] Typed bindRoot(const ast::Node& node) const;
  [[nodiscard]] Expr bindCondition(const ast::Node& node) const;

  [[nodiscard]] Typed bind(const ast::Node& node) const;
  [[nodiscard]] std::vector<Typed> bindAll(std::span<const ast::Node> nodes) const;
  [[nodiscard]] Typed call(std::string_view function, std::vector<Typed> arguments,
                           ast::Position position) const;

  /// Null only while the statement is described.
  [[nodiscard]] std::optional<std::uint64_t> bindCount(const ast::Node& node, std::string_view what) const;
};

/// Adds the joins to the plan, and empties the list.
void addSubqueries(Plan& plan, std::vector<RightSide>& subqueries);

/// The values of a ROW, or else the node itself.
std::span<const ast::Node> membersOf(const ast::Node& node);

}  // namespace henge::sql::planner
