// SQL's operators and functions, lowered to expressions and aggregators. All of these throw InvalidInput
// without a position, which the planner adds.
#pragma once

#include "query/aggregate/aggregate_spec.hpp"
#include "query/sql/settings.hpp"
#include "query/sql/type.hpp"

namespace henge::sql {

/// CAST. It adds nothing where the values stay the same.
Typed castTo(Typed value, const Type& type, const Settings& settings);

/// The type to which the branches of a CASE, or the parts of a UNION, are converted.
Type commonTypeOf(std::span<const Type> types);

/// Converts both as `=` does.
void makeComparable(Typed& left, Typed& right, const Settings& settings);

/// `place` names the clause, for the error if the value is of a type that is no condition.
Expr asBoolean(Typed value, std::string_view place, const Settings& settings);

/// The value of an expression that reads no column and no lookup, or else null.
std::optional<Value> constantOf(const Expr& expr);

/// By the names of ast::Node.
bool isScalarFunction(std::string_view name);
Typed callFunction(std::string_view name, std::vector<Typed> arguments, const Settings& settings);

struct AggregateCall {
  std::string name;
  /// None for COUNT(*).
  std::vector<Typed> arguments{};
  bool distinct = false;
  std::optional<Expr> filter{};
  /// The column __time of the rows, if they have one.
  std::optional<Expr> rowTime{};
};

/// Takes an aggregator without a name, and gives the name of its column. Equal ones share a column.
using AddAggregator = std::function<std::string(AggregatorSpec)>;

bool isAggregateFunction(std::string_view name);
/// The result reads only the columns of the aggregators that it added, and their states.
Typed callAggregate(AggregateCall call, const AddAggregator& add, const Settings& settings);

/// Of the scalar and aggregate functions that users call by name, in order.
std::vector<std::string_view> functionNames();

}  // namespace henge::sql
