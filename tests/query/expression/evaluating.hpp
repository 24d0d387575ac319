// Evaluates expressions over one small table:
//
//   __time                    s      n     d     f     tags
//   2024-02-29T13:45:30.123Z  apple  3     1.5   0.1   [a, b]
//   2024-03-10T10:30:00Z      null   null  null  null  null
//   2024-11-03T09:30:00Z      7      -2    -0.5  2     [b]
//   2024-12-31T23:59:59.999Z  ''     0     0     0     [c, a, c]
#pragma once

#include "query/expression/expr.hpp"
#include "segment/table.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {

const Table& expressionSample();

/// Such as "'a' | null | {'a','b'} | [1,2]": braces for a multi-value row, brackets for an array.
/// One value alone if the expression reads no column.
std::string resultsOf(const Expr& expr, const Table& table = expressionSample());

/// Each line is "source => results", or "source => ! a phrase of the error". Also checks the type that is
/// foretold, and that evaluating by row gives what evaluating on the dictionary does.
void checkExpressions(std::string_view lines);

}  // namespace henge::test
