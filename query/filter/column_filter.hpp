// Finds the rows of one column that pass a test, by the cheapest means that the column offers.
#pragma once

#include "query/filter/array_tests.hpp"
#include "query/filter/filter.hpp"

namespace henge {

/// Rows with a value that passes `test`, or, if `orNull`, that is null.
RowFilterPtr filterColumn(ColumnPtr column, const Predicate& test, bool orNull);

/// The same for a column of arrays.
RowFilterPtr filterArrays(ColumnPtr column, const ArrayTest& test, bool orUnknown);

/// For a column of any type.
RowFilterPtr filterNulls(ColumnPtr column);

/// What `filterOf` gives for the column. If that is computed from the text of one other column, only the
/// result for each dictionary entry is tested, and the rows are found by the other's ids and bitmaps.
RowFilterPtr filterAtSource(ColumnPtr column, const std::function<RowFilterPtr(ColumnPtr)>& filterOf);

}  // namespace henge
