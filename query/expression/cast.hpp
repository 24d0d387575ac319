// Reads a column as another type. One name may have different types in different segments.
#pragma once

#include "segment/column.hpp"

namespace henge {

/// Text that holds no number becomes null. A row becomes an array of its values; an array becomes multi-value
/// text, or a number if it has one element. Throws InvalidInput for aggregator states.
ColumnPtr castColumn(ColumnPtr column, ValueType type);

/// The type that holds the values of both.
ValueType commonType(ValueType left, ValueType right);

}  // namespace henge
