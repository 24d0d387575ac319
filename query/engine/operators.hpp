// Makes the operator of each step. It refers to its step and the state, which must outlive it.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

OperatorPtr makeOperator(const Values& step);
OperatorPtr makeOperator(const ReadLookup& step);

OperatorPtr makeOperator(const Aggregate& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const CountValues& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const FillBuckets& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const GrandTotal& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Compute& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Expand& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Project& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Filter& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Within& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Unnest& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Sort& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Limit& step, OperatorPtr input, QueryState& state);
OperatorPtr makeOperator(const Window& step, OperatorPtr input, QueryState& state);

OperatorPtr makeOperator(const HashJoin& step, OperatorPtr left, OperatorPtr right, QueryState& state);
OperatorPtr makeOperator(const UnionAll& step, std::vector<Branch> inputs, QueryState& state);

// These read stored rows in place, on all cores, instead of pulling them through a scan.
OperatorPtr makeOperator(const Aggregate& step, const Scan& scan, Sources sources, QueryState& state);
OperatorPtr makeOperator(const CountValues& step, const Scan& scan, Sources sources, QueryState& state);
OperatorPtr makeOperator(const Describe& step, Sources sources, QueryState& state);

}  // namespace henge
