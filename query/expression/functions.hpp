// The registry of functions that compute values. Conditions are in filter/conditions.hpp.
#pragma once

#include "query/expression/expr.hpp"
#include "segment/table.hpp"

namespace henge {

/// The expression as a column of `table`, computed as it is read. A column that the table lacks is null.
ColumnPtr bindExpr(const Expr& expr, const Table& table);

}  // namespace henge
