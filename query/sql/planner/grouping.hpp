// The keys and aggregates of one SELECT.
#pragma once

#include "query/sql/planner/binder.hpp"

namespace henge::sql::planner {

/// A call of GROUPING, or of an aggregate function without OVER.
bool isAggregateCall(const ast::Node& node);
/// Subqueries aside.
bool hasAggregate(const ast::Node& node);
bool hasAggregate(const ast::Window& window);

/// `binder` is for the arguments.
Typed bindAggregate(const ast::Node& call, Binder binder, const AddAggregator& add);

class Grouping {
 public:
  /// `rows` binds keys and the aggregates' arguments. `items` is the select list, without stars.
  Grouping(const Binder& rows, const std::optional<ast::GroupBy>& groupBy,
           std::span<const ast::SelectItem> items);

  /// The key that is written as `node` is.
  [[nodiscard]] std::optional<Typed> findKey(const ast::Node& node) const;
  /// The same for a whole item of the select list, where even a constant is null in sets that leave it out.
  [[nodiscard]] std::optional<Typed> findConstantKey(const ast::Node& node) const;
  Typed bind(const ast::Node& aggregateCall);

  /// Groups by this too, in every set.
  Typed addHiddenKey(Typed key);

  /// Whether there is a group even if there are no rows.
  [[nodiscard]] bool hasTotal() const;
  /// What an expression of the aggregates gives for no rows.
  [[nodiscard]] Expr withoutRows(Expr expr) const;

  /// Once all is bound.
  void applyTo(Relation& relation);

 private:
  struct Key {
    ast::Node written;
    Typed grouped;
  };

  [[nodiscard]] bool isSame(const ast::Node& left, const ast::Node& right) const;
  [[nodiscard]] std::size_t placeOf(const ast::Node& node) const;
  Typed bindGroupingFlags(const ast::Node& call);
  [[nodiscard]] bool hasSubtotals() const;
  void addSubtotals(Plan& plan) const;

  Binder rows_;
  std::span<const ast::SelectItem> items_;
  std::vector<Key> keys_;
  /// Places in keys_.
  std::vector<std::set<std::size_t>> sets_;
  /// Holds a place in sets_.
  std::string setColumn_;
  Aggregate aggregate_;
  /// The name of each aggregator, by its encoding.
  std::map<std::string, std::string> aggregatorNames_;
};

}  // namespace henge::sql::planner
