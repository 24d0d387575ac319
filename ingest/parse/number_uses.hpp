// Tells the fields that an expression or a filter computes with from those whose text matters to it.
#pragma once

#include "query/expression/expr.hpp"

namespace henge {

/// Those that it reads as numbers, and nowhere as text.
ColumnNames fieldsReadAsNumbers(const Expr& expr);

}  // namespace henge
