// Expressions as columns. The functions that they can call are in registry.hpp.
#pragma once

#include "query/expression/expr.hpp"
#include "segment/table.hpp"

namespace henge {

/// The expression as a column of `table`. A column that the table lacks is null. Where the expression fails
/// for a row, as by dividing by zero, reading that row throws.
ColumnPtr bindExpr(const Expr& expr, const Table& table);

/// The type of bindExpr's column, and whether it may be multi-value, without reading any rows.
ColumnShape shapeOfExpr(const Expr& expr, const Table& table);

/// Of that type in every table, as castColumn makes it: to text, an array becomes a multi-value row.
inline Expr convertedTo(Expr value, ValueType type) {
  return Expr::call("convert", {std::move(value), Expr::literal(static_cast<std::int64_t>(type))});
}

/// Throws InvalidInput for what is wrong whatever the table, such as a malformed regular expression.
inline void checkExpr(const Expr& expr) {
  shapeOfExpr(expr, {});
}

}  // namespace henge
