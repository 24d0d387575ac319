// Aggregates any number of rows into any number of groups, spilling what does not fit.
#pragma once

#include "query/aggregate/aggregation.hpp"
#include "query/engine/operator.hpp"

namespace henge {

/// The rows that the scan would read, not yet filtered.
AggregateInput storedInput(const Scan& scan, Sources sources, const QueryState& state);

/// All the table's rows.
TableRows allRowsOf(Table table);

OperatorPtr makeAggregateOperator(const Aggregate& step, AggregateInput input, const QueryState& state);

}  // namespace henge
