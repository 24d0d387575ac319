// Finds the rows of one column that pass a test, by the cheapest means that the column offers.
#pragma once

#include "query/filter/filter.hpp"
#include "query/filter/predicate.hpp"

namespace henge {

/// Rows with a value that passes `test`, or, if `orNull`, that is null.
RowFilterPtr filterColumn(ColumnPtr column, const Predicate& test, bool orNull);

}  // namespace henge
