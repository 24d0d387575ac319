// Druid's aggregators, post-aggregators and dimension specs.
#pragma once

#include "query/aggregate/aggregation.hpp"

namespace henge::native {

AggregatorSpec readAggregator(const JsonField& field);

/// An expression over `outputs`.
Expr readPostAggregator(const JsonField& field, const std::vector<std::string>& outputs);

GroupKey readDimension(const JsonField& field);

}  // namespace henge::native
