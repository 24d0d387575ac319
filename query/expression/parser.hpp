// Druid's expression language, as docs/expressions.md describes it.
#pragma once

#include "query/expression/expr.hpp"

namespace henge {

/// Operators become calls: eq, ne, lt, le, gt, ge, not, and those of families/arithmetic.cpp. A chain of &&
/// or of || is one call of `and` or `or`. Throws InvalidInput for whatever checkExpr would, too.
Expr parseExpression(std::string_view source);

/// Sets what now() gave when the expression was parsed to the present. False if it has no such call.
bool renewNow(Expr& expr);

}  // namespace henge
