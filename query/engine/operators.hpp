// The operators that read one input. Each refers to its step and the state, which must outlive it.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

OperatorPtr makeOperator(const Aggregate& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const FillBuckets& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Compute& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Filter& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Sort& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Limit& step, OperatorPtr input, QueryState& state);

/// Aggregates stored rows in place, on all cores, instead of pulling them through a scan.
OperatorPtr makeAggregatingScan(const Aggregate& step, const Scan& scan, QueryState& state);

}  // namespace henge
