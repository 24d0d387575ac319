// A bound expression as a column. Reading it throws if the expression fails for one of the rows read.
#pragma once

#include "query/expression/node.hpp"

namespace henge::expression {

/// Computed as it is read, but for text and arrays without a known dictionary: those are computed at once.
ColumnPtr computeColumn(NodePtr node, std::size_t rows);

/// What computeColumn made the column from. Null for any other column.
NodePtr nodeBehind(const Column& column);

/// The same column, which holds its own values and dictionary, charged for them for as long as it lives.
ColumnPtr chargedColumn(ColumnPtr column);

}  // namespace henge::expression
